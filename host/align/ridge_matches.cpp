#include "host/align/ridge_matches.h"

#include <algorithm>

namespace shapedex::align {
namespace {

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
