#include "host/align/deviation.h"

#include <algorithm>

#include "host/align/directed_overlay.h"
#include "host/io/sequences.h"

namespace shapedex::align {
namespace {

constexpr double kAccuracy = 0.02;
constexpr double kUsableLimit = 0.99;

// In the order of the faces, which keeps neighbours together, for as long as `visit` returns true.
void for_each_vertex(const Surface& surface, const auto& visit) {
  std::vector<bool> is_done(surface.vertex_count());
  for (const auto [a, b, c] : surface.tree().mesh().faces) {
    for (const std::uint32_t vertex : {a, b, c}) {
      if (!is_done[vertex] && !visit(vertex)) return;
      is_done[vertex] = true;
    }
  }
}

// Of one surface from the other.
class LargestDistance {
 public:
  LargestDistance(DirectedOverlay& overlay, double limit, double slack)
      : overlay_(overlay), limit_(limit / overlay.unit()), slack_(slack / overlay.unit()) {}

  void start_from(const Deviation& known) {
    largest_ = known.largest / overlay_.unit();
    where_ = known.where;
  }

  [[nodiscard]] Deviation result() const {
    return {largest_ * overlay_.unit(), where_, !has_failed()};
  }

  // A large distance that is known early spares most cells.
  void add_samples() {
    constexpr std::size_t kSamples = 32;
    const Surface& surface = overlay_.from();
    for (const auto points : {surface.extremes(), surface.samples().first(kSamples)}) {
      for (const Vector& point : points) visit(overlay_.of_file_point(point), largest_);
    }
  }

  // The largest distance is mostly at one of them, and is then found exactly.
  void add_vertices() {
    if (limit_ <= 3 * slack_) return;
    bounds_.assign(overlay_.from().vertex_count(), std::numeric_limits<float>::infinity());
    for_each_vertex(overlay_.from(), [&](std::uint32_t vertex) {
      const FaceTree::Foot foot =
          visit(overlay_.vertex(vertex), std::max(largest_ / 2, slack_ / 64));
      bounds_[vertex] = static_cast<float>(std::sqrt(foot.squared_distance));
      return !has_failed() && !overlay_.is_in_a_stack();
    });
  }

  void add_faces() {
    for (std::uint32_t i = 0; i < overlay_.from().face_count() && !has_failed(); ++i) {
      const Triangle face = overlay_.face(i);
      if (is_near_by_its_size(i, face) || is_near_counterpart(face)) continue;
      for (cells_.emplace_back(face); !cells_.empty() && !has_failed();)
        process_cell(take_last(cells_));
    }
  }

 private:
  [[nodiscard]] bool has_failed() const { return !(largest_ <= kUsableLimit * limit_); }
  [[nodiscard]] double goal() const {
    return std::min((1 + kAccuracy) * largest_ + slack_, limit_);
  }

  // No point of a face is farther from its nearest corner than its longest side over the root of 3.
  [[nodiscard]] bool is_near_by_its_size(std::uint32_t number, const Triangle& t) const {
    if (bounds_.empty()) return false;
    const auto [a, b, c] = overlay_.from().tree().mesh().faces[number];
    const double room = goal() - std::max({bounds_[a], bounds_[b], bounds_[c]});
    const auto squared = [](const Vec3& side) { return dot(side, side); };
    return room > 0 &&
           std::max({squared(t.a - t.b), squared(t.b - t.c), squared(t.c - t.a)}) < 3 * room * room;
  }

  // In a stack of faces, a bound that is a little high has to do.
  bool is_near_counterpart(const Triangle& face) {
    const double most_overestimate = overlay_.is_in_a_stack() ? 4 : 1;
    const std::optional<double> bound = overlay_.distance_to_counterpart(face);
    if (!bound || *bound > std::min(most_overestimate * goal(), kUsableLimit * limit_))
      return false;
    if (*bound > goal()) largest_ = *bound;
    return true;
  }

  FaceTree::Foot visit(const Vec3& point, double enough) {
    const FaceTree::Foot foot = overlay_.nearest(point, enough);
    if (foot.squared_distance > std::pow(std::max(largest_, enough), 2)) {
      largest_ = std::sqrt(foot.squared_distance);
      where_ = overlay_.probe_at(point);
    }
    return foot;
  }

  // Leaves for later whatever a face near the cell's middle does not cover.
  void process_cell(Cell cell) {
    const Vec3 middle = cell.middle();
    const FaceTree::Foot foot = visit(middle, goal() / 2);
    if (has_failed()) return;
    const Triangle nearest = overlay_.onto().triangle(foot.face);
    const Cell::Cover cover{nearest, std::sqrt(foot.squared_distance), goal()};
    const std::optional<Vec3> farthest = cell.trim(middle, cover, cells_);
    if (!farthest) return;
    visit(*farthest, std::max(largest_, goal() / 2));
    if (squared_distance(*farthest, nearest) > goal() * goal()) cell.halve_into(cells_);
  }

  DirectedOverlay& overlay_;
  double limit_, slack_, largest_ = 0;
  Probe where_{};
  std::vector<float> bounds_;  // On the vertices' distances.
  std::vector<Cell> cells_;
};

std::optional<Probe> unexplained_corner(DirectedOverlay& overlay) {
  const Surface& surface = overlay.from();
  std::optional<Probe> probe;
  // Where fillets run out, a CAD program may misplace a corner by its own tolerance, which is still
  // under a fiftieth of a millimetre. A change to a curve would move a whole row of them.
  int strays_left = 2;
  for_each_vertex(surface, [&](std::uint32_t vertex) {
    if (overlay.explains_corner(vertex)) return true;
    if (strays_left-- > 0 && overlay.explains_corner(vertex, 1.25 * overlay.rounding()))
      return true;
    probe = overlay.probe_at(overlay.vertex(vertex));
    probe->allowance = surface.placement().scale * surface.allowance().of_vertex(vertex);
    return false;
  });
  return probe;
}

std::optional<Probe> unexplained_in_faces(DirectedOverlay& overlay) {
  const Surface& surface = overlay.from();
  std::vector<Cell> cells;
  for (std::uint32_t face = 0; face < surface.face_count(); ++face) {
    const Triangle whole = overlay.face(face);
    if (overlay.distance_to_counterpart(whole).value_or(kAnyReach) <= overlay.rounding()) continue;
    for (cells.emplace_back(whole); !cells.empty();) {
      Cell cell = take_last(cells);
      const Vec3 middle = cell.middle();
      const std::optional<Cell::Cover> cover = overlay.cover_of(middle, face);
      if (!cover) {
        Probe probe = overlay.probe_at(middle);
        probe.allowance = surface.placement().scale * surface.allowance().of_face(face);
        return probe;
      }
      if (cell.trim(middle, *cover, cells)) cell.halve_into(cells);
    }
  }
  return std::nullopt;
}

}  // namespace

Deviation deviation(const Surface& target, const Surface& source, const Similarity& transform,
                    double limit, double slack) {
  slack += rounding_between(target, source, transform) / 2;
  std::array both{DirectedOverlay(target, source, transform, true),
                  DirectedOverlay(target, source, transform, false)};
  std::array distances{LargestDistance(both[0], limit, slack),
                       LargestDistance(both[1], limit, slack)};
  Deviation result;
  for (const auto stage : {&LargestDistance::add_samples, &LargestDistance::add_vertices,
                           &LargestDistance::add_faces}) {
    for (LargestDistance& distance : distances) {
      distance.start_from(result);
      (distance.*stage)();
      result = distance.result();
      if (!result.is_within) return result;
    }
  }
  return result;
}

std::optional<Probe> unexplained_point(const Surface& target, const Surface& source,
                                       const Similarity& transform) {
  std::array both{DirectedOverlay(target, source, transform, true),
                  DirectedOverlay(target, source, transform, false)};
  for (const auto stage : {unexplained_corner, unexplained_in_faces}) {
    for (DirectedOverlay& overlay : both) {
      if (std::optional<Probe> probe = stage(overlay)) return probe;
    }
  }
  return std::nullopt;
}

}  // namespace shapedex::align
