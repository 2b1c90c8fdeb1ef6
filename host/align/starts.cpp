#include "host/align/starts.h"

#include <algorithm>
#include <numbers>

namespace shapedex::align {
namespace {

// Decimation moves a variance by a few percent, which rotates axes this far apart by a few degrees.
constexpr double kCloseVariances = 0.8;
// Close enough to drop into the right gap of a gear with a hundred teeth.
constexpr int kStepsInTurn = 360;
// A dodecahedron has 20 corners.
constexpr std::size_t kMaxCorners = 24;

// Vertices nearly as far from the centre as any, farthest first, and at least 15 degrees apart.
std::vector<Vector> corner_directions(const FramedSurface& framed, std::size_t most) {
  const auto& [surface, frame] = framed;
  std::vector<Vector> arms(surface.vertex_count());
  for (std::size_t i = 0; i < arms.size(); ++i) arms[i] = surface.vertex(i) - frame.centre;
  std::vector<Vector> directions;
  double least = 0;
  while (!arms.empty() && directions.size() < most) {
    const Vector corner =
        std::ranges::max(arms, {}, [](const Vector& arm) { return arm.squaredNorm(); });
    least = std::max(least, 0.9 * corner.norm());
    directions.push_back(corner.normalized());
    std::erase_if(arms, [&](const Vector& arm) {
      return arm.norm() < least || arm.dot(directions.back()) > 0.966 * arm.norm();
    });
  }
  return directions;
}

// Right-handed rows: the direction, and then towards the vertex that is farthest from it.
Matrix frame_about(const Vector& direction, const FramedSurface& framed) {
  const Surface& surface = framed.surface;
  Vector farthest = Vector::Zero();
  for (std::size_t i = 0; i < surface.vertex_count(); ++i) {
    const Vector across = direction.cross(surface.vertex(i) - framed.frame.centre);
    if (across.squaredNorm() > farthest.squaredNorm()) farthest = across;
  }
  Matrix frame;
  frame.row(0) = direction;
  frame.row(2) = farthest.normalized();
  frame.row(1) = frame.row(2).cross(frame.row(0));
  return frame;
}

// Right-handed rows: along the ridge, between its two faces, and across both.
struct RidgeFrame {
  RidgeFrame(const Surface& surface, const Edge& ridge)
      : middle((surface.vertex(ridge.from) + surface.vertex(ridge.to)) / 2) {
    const Vector along = (surface.vertex(ridge.to) - middle).normalized();
    std::array<Vector, 2> sides;
    for (const int i : {0, 1}) {
      const auto [a, b, c] = surface.corners(ridge.faces[i]);
      const Vector arm = (a + b + c) / 3 - middle;
      sides[i] = (arm - arm.dot(along) * along).normalized();
    }
    // The sum is the less exact, the blunter the ridge.
    Vector between = (sides[0] - sides[1]).cross(along).normalized();
    if (between.dot(sides[0] + sides[1]) < 0) between = -between;
    axes << along.transpose(), between.transpose(), along.cross(between).transpose();
  }

  Vector middle;
  Matrix axes;
};

// The seams of a cylinder are blunter where it has more of them.
bool have_like_angles(const Edge& a, const Edge& b) {
  return std::abs(a.angle - b.angle) < 0.02 || std::max(a.angle, b.angle) < kSharpAngle;
}

}  // namespace

std::vector<Matrix> principal_rotations(const Frame& target, const Frame& source, bool mirror) {
  std::vector<Matrix> rotations;
  const auto offer = [&](const Matrix& rotation) {
    if ((rotation.determinant() < 0) == mirror) rotations.push_back(rotation);
  };
  offer(Matrix::Identity());
  std::array order{0, 1, 2};
  do {
    for (int flips = 0; flips < 8; ++flips) {
      Matrix axes;
      for (int k = 0; k < 3; ++k) {
        axes.row(k) = (flips >> k & 1 ? -1 : 1) * source.axes.row(order[k]);
      }
      offer(target.axes.transpose() * axes);
    }
  } while (std::next_permutation(order.begin(), order.end()));
  return rotations;
}

std::vector<AxisPair> sweep_axes(const FramedSurface& target, const FramedSurface& source) {
  const auto close = [&](int k) {
    const auto ratio = [&](const Frame& f) { return f.variances[k + 1] / f.variances[k]; };
    return std::sqrt(ratio(target.frame) * ratio(source.frame)) > kCloseVariances;
  };
  std::vector<AxisPair> result;
  for (const int pair : {0, 1}) {
    if (!close(pair)) continue;
    const int third = pair == 0 ? 2 : 0;
    for (const int sign : {1, -1}) {
      result.push_back({source.frame.axes.row(third), sign * target.frame.axes.row(third)});
    }
  }
  if (close(0) && close(1)) {
    const Vector outermost = corner_directions(source, 1).front();
    // Ahead of the axes, which mean nothing here unless the variances merely lie close.
    auto place = result.begin();
    for (const Vector& corner : corner_directions(target, kMaxCorners)) {
      place = result.insert(place, {outermost, corner}) + 1;
    }
  }
  return result;
}

std::vector<Matrix> rotations_about(const AxisPair& axes, const FramedSurface& target,
                                    const FramedSurface& source, bool mirror) {
  const Matrix to = frame_about(axes.target_direction, target);
  Matrix from = frame_about(axes.source_direction, source);
  if (mirror) from.row(2) *= -1;
  std::vector<Matrix> rotations;
  for (int step = 0; step < kStepsInTurn; ++step) {
    const Eigen::AngleAxisd rotation(2 * std::numbers::pi * step / kStepsInTurn, Vector::UnitX());
    rotations.emplace_back(to.transpose() * rotation.toRotationMatrix() * from);
  }
  return rotations;
}

void add_ridge_matches(const Surface& target, const Surface& source, double scale, bool mirror,
                       int effort, const Similarity& guide, std::vector<Similarity>& starts) {
  const int most_ridges = 6 * effort;
  const int most_matches = 4 * effort;
  const double ratio = scale * source.placement().scale / target.placement().scale;
  const double slack = 2 * (target.allowance().rounding() + ratio * source.allowance().rounding());
  const std::span<const Edge> theirs = target.ridges();
  double shortest = kAnyReach;
  int ridges = 0;
  for (const Edge& ridge : source.ridges()) {
    const double length = ratio * ridge.length;
    if (length > shortest - slack) continue;
    const auto first =
        std::ranges::lower_bound(theirs, length + slack, std::greater(), &Edge::length);
    const auto end =
        std::ranges::upper_bound(theirs, length - slack, std::greater(), &Edge::length);
    std::vector<const Edge*> matches;
    for (const Edge& other : std::span(first, end)) {
      if (have_like_angles(ridge, other)) matches.push_back(&other);
    }
    if (matches.empty()) continue;
    // Where a mesh was not made anew, the angle singles a ridge out.
    std::ranges::stable_sort(
        matches, {}, [&](const Edge* other) { return std::abs(other->angle - ridge.angle); });
    const RidgeFrame from(source, ridge);
    const Vector expected = 2 * guide(from.middle);
    const auto nearest = std::ranges::min_element(matches, {}, [&](const Edge* other) {
      return (target.vertex(other->from) + target.vertex(other->to) - expected).squaredNorm();
    });
    std::rotate(matches.begin(), nearest, nearest + 1);
    matches.resize(std::min<std::size_t>(matches.size(), most_matches));
    for (const Edge* match : matches) {
      const RidgeFrame to(target, *match);
      for (const double way : {1, -1}) {
        const Matrix rotation =
            to.axes.transpose() * Vector(way, 1, mirror ? -way : way).asDiagonal() * from.axes;
        if (std::abs(rotation.determinant()) > 0.99)
          starts.push_back(Similarity::taking(from.middle, to.middle, rotation, scale));
      }
    }
    shortest = length;
    if (++ridges == most_ridges) return;
  }
}

}  // namespace shapedex::align
