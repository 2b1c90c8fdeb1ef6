#include "host/align/deviation.h"

#include <algorithm>
#include <optional>

namespace shapedex::align {
namespace {

using Vec3 = FaceTree::Vec3;

constexpr double kSlack = 0.05;
constexpr double kProvable = 0.99;

// The points p with dot(normal, p) = offset.
struct Plane {
  Vec3 normal;
  double offset;
};

// A convex piece of a face.
struct Cell {
  static constexpr int kMostCorners = 8;

  std::array<Vec3, kMostCorners> all;
  int count = 0;

  [[nodiscard]] std::span<const Vec3> corners() const { return std::span(all).first(count); }
  void add(const Vec3& corner) { all[count++] = corner; }

  [[nodiscard]] Vec3 middle() const {
    Vec3 sum{0, 0, 0};
    for (const Vec3& corner : corners()) sum = sum + corner;
    return sum * (1.0 / count);
  }

  // Keeps what is behind the plane, and returns the rest. Each may gain a corner.
  Cell cut(const Plane& plane) {
    const auto height = [&](int i) { return dot(plane.normal, all[i % count]) - plane.offset; };
    // Rounding can put several corners in a row astride the plane, so only one run of them goes.
    int first = 0;
    for (int i = 1; i < count; ++i) first = height(i) > height(first) ? i : first;
    int run = 1;
    for (; run < count - 1 && height(first + count - 1) > 0; ++run)
      first = (first + count - 1) % count;
    while (run < count - 1 && height(first + run) > 0) ++run;
    const auto crossing = [&](int i) {
      const double share = height(i) / (height(i) - height(i + 1));
      return all[i % count] + (all[(i + 1) % count] - all[i % count]) * share;
    };
    Cell behind;
    Cell beyond;
    for (int i = 0; i < count; ++i) (i < run ? beyond : behind).add(all[(first + i) % count]);
    const Vec3 out = crossing(first + run - 1);
    const Vec3 in = crossing(first + count - 1);
    beyond.add(out);
    beyond.add(in);
    behind.add(in);
    behind.add(out);
    *this = behind;
    return beyond;
  }

  [[nodiscard]] Plane halving_plane() const {
    Plane widest{{0, 0, 0}, 0};
    for (const Vec3& p : corners()) {
      for (const Vec3& q : corners()) {
        if (dot(q - p, q - p) > dot(widest.normal, widest.normal))
          widest = {q - p, dot(q - p, p + q) / 2};
      }
    }
    return widest;
  }
};

// One way, in the coordinates of the tree.
class Cover {
 public:
  Cover(const FaceTree& tree, double limit, double largest)
      : tree_(tree), limit_(limit), largest_(largest) {}

  [[nodiscard]] double largest() const { return largest_; }
  [[nodiscard]] const Vec3& where() const { return where_; }
  [[nodiscard]] bool has_failed() const { return !(largest_ <= kProvable * limit_); }

  void add_face(const Vec3& a, const Vec3& b, const Vec3& c) {
    cells_.push_back({{a, b, c}, 3});
    for (bool is_whole = true; !cells_.empty() && !has_failed(); is_whole = false) {
      Cell cell = cells_.back();
      cells_.pop_back();
      settle(cell, is_whole);
    }
  }

 private:
  [[nodiscard]] double goal() const { return std::min(largest_ + kSlack * limit_, limit_); }

  FaceTree::Foot visit(const Vec3& point, double enough) {
    const FaceTree::Foot foot = tree_.nearest(point, hint_, enough);
    if (foot.squared_distance > largest_ * largest_) {
      largest_ = std::sqrt(foot.squared_distance);
      where_ = point;
    }
    return foot;
  }

  // Leaves for later whatever the face nearest to the cell's middle does not cover.
  void settle(Cell& cell, bool is_whole) {
    const Vec3 middle = cell.middle();
    const FaceTree::Foot foot = visit(middle, std::min(largest_, kSlack * limit_) / 4);
    hint_ = foot.face;
    while (!has_failed()) {
      Vec3 farthest = middle;
      double squared = 0;
      for (const Vec3& corner : cell.corners()) {
        const double own = tree_.nearest_on_face(corner, foot.face).squared_distance;
        // The largest distance is mostly at a vertex, and is then found exactly.
        if (is_whole && own > largest_ * largest_) visit(corner, largest_);
        if (own <= squared) continue;
        squared = own;
        farthest = corner;
      }
      is_whole = false;
      if (squared <= goal() * goal() || has_failed()) return;
      if (cell.count == Cell::kMostCorners) {
        cells_.push_back({{cell.all[0], cell.all[4], cell.all[5], cell.all[6], cell.all[7]}, 5});
        cell.count = 5;
        cells_.push_back(cell);
        return;
      }
      if (const std::optional<Plane> plane = overhang(cell, middle, foot)) {
        cells_.push_back(cell.cut(*plane));
        continue;
      }
      visit(farthest, largest_);
      if (squared <= goal() * goal()) return;
      cells_.push_back(cell.cut(cell.halving_plane()));
      cells_.push_back(cell);
      return;
    }
  }

  // Upright on the face and a little outside the edge that the cell overhangs most, so that no
  // slivers are left along edges that the two meshes share. The middle stays behind it.
  [[nodiscard]] std::optional<Plane> overhang(const Cell& cell, const Vec3& middle,
                                              const FaceTree::Foot& foot) const {
    const kernels::MeshView mesh = tree_.mesh();
    const auto t = kernels::math::triangle_at<double>(mesh.vertices.data(), mesh.faces[foot.face]);
    const Vec3 normal = cross(t.b - t.a, t.c - t.a);
    const double margin = std::sqrt(goal() * goal() - foot.squared_distance) / 3;
    double most = margin / 4;
    std::optional<Plane> best;
    for (const auto& [from, to] : {std::pair{t.a, t.b}, std::pair{t.b, t.c}, std::pair{t.c, t.a}}) {
      const Vec3 outwards = cross(to - from, normal);
      if (dot(outwards, outwards) == 0) continue;
      const Vec3 unit = outwards * (1 / length(outwards));
      const Plane plane{unit, std::max(dot(unit, from), dot(unit, middle)) + margin};
      for (const Vec3& corner : cell.corners()) {
        if (dot(unit, corner) - plane.offset <= most) continue;
        most = dot(unit, corner) - plane.offset;
        best = plane;
      }
    }
    return best;
  }

  const FaceTree& tree_;
  double limit_;
  double largest_;
  Vec3 where_{0, 0, 0};
  std::uint32_t hint_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace

Deviation deviation(const Surface& target, const Surface& source, const Similarity& transform,
                    double limit) {
  Deviation result;
  for (const bool on_source : {true, false}) {
    const Surface& from = on_source ? source : target;
    const Surface& onto = on_source ? target : source;
    const Similarity across =
        onto.placement().inverse() * (on_source ? transform : transform.inverse());
    const Similarity between_trees = across * from.placement();
    const double unit = onto.placement().scale * (on_source ? 1 : transform.scale);
    const kernels::MeshView mesh = from.tree().mesh();
    const auto moved = [&](std::uint32_t vertex) {
      const auto [x, y, z] = mesh.vertices[vertex];
      const Vector p = between_trees({x, y, z});
      return Vec3{p.x(), p.y(), p.z()};
    };
    Cover cover(onto.tree(), limit / unit, result.largest / unit);
    for (const auto [a, b, c] : mesh.faces) {
      cover.add_face(moved(a), moved(b), moved(c));
      if (cover.has_failed()) break;
    }
    if (cover.largest() > result.largest / unit) {
      const auto [x, y, z] = cover.where();
      result = {unit * cover.largest(), {across.inverse()({x, y, z}), on_source}};
    }
    result.is_within = !cover.has_failed();
    if (!result.is_within) break;
  }
  return result;
}

}  // namespace shapedex::align
