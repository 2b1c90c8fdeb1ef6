#include "host/align/directed_overlay.h"

#include <algorithm>

#include "host/align/interrupt.h"

namespace shapedex::align {
namespace {

// A proof takes ever longer as the margin shrinks, so the last of an allowance does not count.
constexpr double kUsableAllowance = 0.95;
// Where many faces lie on each other, searches visit more faces than this, and more than a
// twentieth of the mesh.
constexpr std::size_t kAffordableSteps = 300;
constexpr std::size_t kSearchesToTell = 64;

Vec3 applied(const Similarity& transform, const Vec3& point) {
  return vec3_of(transform(vector_of(point)));
}

// The same for any order of the corners, and it moves about as far as they do.
Vec3 key_of(const Triangle& t) {
  const auto blend = [&](const Vec3& direction) {
    const auto [low, high] =
        std::minmax({dot(t.a, direction), dot(t.b, direction), dot(t.c, direction)});
    return 0.3 * low + 0.7 * high;
  };
  return {blend({0.80, 0.48, 0.36}), blend({-0.60, 0.64, 0.48}), blend({0.28, -0.58, 0.77})};
}

// A tree with one point for each face, its key, in which the most similar face is the nearest.
FaceTree tree_of_keys(const FaceTree& faces) {
  std::vector<kernels::Point> keys;
  std::vector<kernels::Face> points;
  for (std::uint32_t face = 0; face < faces.mesh().faces.size(); ++face) {
    const auto [x, y, z] = key_of(faces.triangle(face));
    keys.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
    points.push_back({face, face, face});
  }
  return {std::move(keys), points};
}

}  // namespace

DirectedOverlay::DirectedOverlay(const Surface& target, const Surface& source,
                                 const Similarity& transform, bool of_source)
    : from_(of_source ? source : target),
      onto_(of_source ? target : source),
      of_source_(of_source),
      to_target_(of_source ? target.placement() : transform * source.placement()) {
  between_trees_ =
      to_target_.inverse() * (of_source ? transform * source.placement() : target.placement());
  back_ = between_trees_.inverse();
}

Vec3 DirectedOverlay::vertex(std::uint32_t number) const {
  return applied(between_trees_, vertex_of(from_.tree().mesh(), number));
}

Triangle DirectedOverlay::face(std::uint32_t number) const {
  const auto [a, b, c] = from_.tree().mesh().faces[number];
  return {vertex(a), vertex(b), vertex(c)};
}

Vec3 DirectedOverlay::of_file_point(const Vector& point) const {
  return vec3_of(between_trees_(from_.placement().inverse()(point)));
}

Vector DirectedOverlay::in_target(const Vec3& point) const { return to_target_(vector_of(point)); }

Probe DirectedOverlay::probe_at(const Vec3& point) const {
  return {from_.placement()(back_(vector_of(point))), of_source_, hint_};
}

FaceTree::Foot DirectedOverlay::nearest(const Vec3& point, double enough, double reach) {
  const std::size_t before = Interruptible::steps();
  const FaceTree::Foot foot = onto().nearest(point, hint_, enough, reach);
  steps_ += Interruptible::steps() - before;
  ++searches_;
  hint_ = foot.face;
  return foot;
}

bool DirectedOverlay::is_in_a_stack() const {
  return steps_ >
         std::max(kAffordableSteps, onto_.face_count() / 20) * (searches_ + kSearchesToTell);
}

std::optional<double> DirectedOverlay::distance_to_counterpart(const Triangle& face) {
  constexpr std::size_t kStepsWorthATree = 64;
  if (!keys_ && steps_ < kStepsWorthATree * onto_.face_count()) return std::nullopt;
  if (!keys_) keys_ = tree_of_keys(onto());
  const std::uint32_t key = keys_->nearest(key_of(face), 0, 0).face;
  const Triangle other = onto().triangle(keys_->mesh().faces[key].a);
  return std::sqrt(std::max({squared_distance(face.a, other), squared_distance(face.b, other),
                             squared_distance(face.c, other)}));
}

double DirectedOverlay::allowance_between(std::uint32_t face, std::uint32_t other) const {
  return between_trees_.scale * from_.allowance().of_face(face) + onto_.allowance().of_face(other);
}

double DirectedOverlay::rounding() const {
  return between_trees_.scale * from_.allowance().rounding() + onto_.allowance().rounding();
}

std::optional<Cell::Cover> DirectedOverlay::cover_of(const Vec3& point, std::uint32_t face) {
  const Allowance& ours = from_.allowance();
  const Allowance& theirs = onto_.allowance();
  const double own = between_trees_.scale * ours.of_face(face);
  std::optional<Cell::Cover> best;
  // With half of its allowance to spare, a triangle covers enough to end the search.
  const auto offer = [&](double distance, double allowed, const auto& triangle) {
    if (distance < kUsableAllowance * allowed &&
        (!best || distance * best->allowed < best->distance * allowed))
      best = {triangle(), distance, allowed};
    return distance < allowed / 2;
  };
  const auto offer_theirs = [&](const FaceTree::Foot& foot) {
    return offer(std::sqrt(foot.squared_distance), allowance_between(face, foot.face),
                 [&] { return onto().triangle(foot.face); });
  };
  if (offer_theirs(nearest(point, (own + theirs.rounding()) / 3)) ||
      onto().any_near(point, theirs.margins(), own, std::ref(offer_theirs)))
    return best;

  // Beside a chord, a flat face has lost or gained what lies between that chord and its curve. Such
  // a point is as good as one on the chord, which is checked in its own turn.
  const double reach = -2 * ours.rims().faces[face];
  const auto offer_ours = [&](const FaceTree::Foot& foot) {
    return offer(between_trees_.scale * std::sqrt(foot.squared_distance),
                 between_trees_.scale * (ours.rims().faces[foot.face] + reach),
                 [&] { return this->face(foot.face); });
  };
  from_.tree().any_near(applied(back_, point), ours.rims(), reach, std::ref(offer_ours));
  return best;
}

std::optional<Cell::Cover> DirectedOverlay::flat_cover_of(const Vec3& point) {
  const FaceTree::Foot foot = nearest(point, rounding() / 8, rounding());
  const double distance = std::sqrt(foot.squared_distance);
  if (!(distance < kUsableAllowance * rounding())) return std::nullopt;
  return Cell::Cover{onto().triangle(foot.face), distance, rounding()};
}

bool DirectedOverlay::explains_corner(std::uint32_t number, double spare) {
  const Allowance& ours = from_.allowance();
  const Allowance& theirs = onto_.allowance();
  if (!ours.is_corner(number)) return true;
  const Vec3 point = vertex(number);
  const double own = between_trees_.scale * ours.of_vertex(number);
  const auto holds_for_any = [&](double reach, const auto& holds) {
    return holds(onto().nearest_on_face(point, hint_)) ||
           onto().any_near(point, theirs.margins(), reach, std::ref(holds));
  };
  const auto is_near = [&](const FaceTree::Foot& foot) {
    const double allowed = std::min(theirs.at(foot) + spare, theirs.of_face(foot.face));
    if (std::sqrt(foot.squared_distance) > own + allowed) return false;
    hint_ = foot.face;
    return true;
  };
  if (!holds_for_any(own, is_near)) return false;

  // A curve's allowance must not hide lettering or a step, whose edges it could not have. Where
  // two curves meet at a slant, facets move their edge several times as far as their surfaces.
  constexpr double kSlant = 4;
  const double smoothing = between_trees_.scale * ours.smoothing(number) + theirs.rounding();
  const double reach = kSlant * (own + theirs.of_face(hint_));
  return holds_for_any(reach, [&](const FaceTree::Foot& foot) {
    return foot.squared_distance <= smoothing * smoothing ||
           theirs.distance_to_crease(point, foot.face) <= reach;
  });
}

}  // namespace shapedex::align
