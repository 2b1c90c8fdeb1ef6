#include "host/align/cells.h"

#include <algorithm>

namespace shapedex::align {

Vec3 Cell::middle() const {
  Vec3 sum{0, 0, 0};
  for (const Vec3& corner : corners()) sum = sum + corner;
  return sum * (1.0 / count_);
}

double Cell::diameter() const { return length(halving_plane().normal); }

std::optional<Vec3> Cell::trim(const Vec3& middle, const Cover& cover, std::vector<Cell>& rest) {
  for (;;) {
    std::optional<Vec3> farthest;
    double most = cover.allowed * cover.allowed;
    for (const Vec3& corner : corners()) {
      const double squared = squared_distance(corner, cover.triangle);
      if (squared <= most) continue;
      most = squared;
      farthest = corner;
    }
    if (!farthest || count_ == kMostCorners) return farthest;
    const std::optional<Plane> plane = overhang(middle, cover);
    if (!plane) return farthest;
    rest.push_back(cut(*plane));
  }
}

void Cell::halve_into(std::vector<Cell>& rest) const {
  Cell half = *this;
  if (count_ < kMostCorners) {
    rest.push_back(half.cut(halving_plane()));
  } else {
    half.count_ = 5;
    Cell other;
    for (const int i : {0, 4, 5, 6, 7}) other.add(all_[i]);
    rest.push_back(other);
  }
  rest.push_back(half);
}

// Keeps what is behind the plane, and returns the rest. Each may gain a corner.
Cell Cell::cut(const Plane& plane) {
  const auto height = [&](int i) { return dot(plane.normal, all_[i % count_]) - plane.offset; };
  // Rounding can put several corners in a row astride the plane, so only one run of them goes.
  int first = 0;
  for (int i = 1; i < count_; ++i) first = height(i) > height(first) ? i : first;
  int run = 1;
  for (; run < count_ - 1 && height(first + count_ - 1) > 0; ++run)
    first = (first + count_ - 1) % count_;
  while (run < count_ - 1 && height(first + run) > 0) ++run;
  const auto crossing = [&](int i) {
    const double share = height(i) / (height(i) - height(i + 1));
    return all_[i % count_] + (all_[(i + 1) % count_] - all_[i % count_]) * share;
  };
  Cell behind;
  Cell beyond;
  for (int i = 0; i < count_; ++i) (i < run ? beyond : behind).add(all_[(first + i) % count_]);
  const Vec3 out = crossing(first + run - 1);
  const Vec3 in = crossing(first + count_ - 1);
  beyond.add(out);
  beyond.add(in);
  behind.add(in);
  behind.add(out);
  *this = behind;
  return beyond;
}

Cell::Plane Cell::halving_plane() const {
  Plane widest{{0, 0, 0}, 0};
  for (int i = 1; i < count_; ++i) {
    const Vec3& p = all_[i];
    for (const Vec3& q : corners().first(i)) {
      if (dot(q - p, q - p) > dot(widest.normal, widest.normal))
        widest = {q - p, dot(q - p, p + q) / 2};
    }
  }
  return widest;
}

// Upright on the triangle and a little outside the edge that the cell overhangs most, so that no
// slivers are left along edges that the two meshes share. The middle stays behind it.
std::optional<Cell::Plane> Cell::overhang(const Vec3& middle, const Cover& cover) const {
  const Triangle& t = cover.triangle;
  const Vec3 normal = cross(t.b - t.a, t.c - t.a);
  const double margin =
      std::sqrt(cover.allowed * cover.allowed - cover.distance * cover.distance) / 3;
  double most = margin / 4;
  std::optional<Plane> best;
  for (const auto& [from, to] : {std::pair{t.a, t.b}, std::pair{t.b, t.c}, std::pair{t.c, t.a}}) {
    const Vec3 outwards = cross(to - from, normal);
    if (dot(outwards, outwards) == 0) continue;
    const Vec3 unit = outwards * (1 / length(outwards));
    const Plane plane{unit, std::max(dot(unit, from), dot(unit, middle)) + margin};
    for (const Vec3& corner : corners()) {
      if (!(dot(unit, corner) - plane.offset > most)) continue;
      most = dot(unit, corner) - plane.offset;
      best = plane;
    }
  }
  return best;
}

}  // namespace shapedex::align
