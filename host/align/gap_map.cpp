#include "host/align/gap_map.h"

#include <algorithm>

#include "host/align/disjoint_sets.h"
#include "host/io/sequences.h"

namespace shapedex::align {
namespace {

// By the parity of rays, which needs no winding. One ray may escape through a crack.
bool is_inside(const FaceTree& solid, const Vec3& point) {
  constexpr std::array<Vec3, 3> kLines{
      {{0.813, 0.467, 0.348}, {-0.571, 0.757, 0.318}, {-0.115, -0.457, 0.882}}};
  int even = 0;
  for (const Vec3& line : kLines) {
    for (const double way : {1, -1}) {
      if (solid.crossings(point, line * way) % 2 == 0 && ++even == 2) return false;
    }
  }
  return true;
}

class GapMapper {
 public:
  GapMapper(DirectedOverlay& overlay, bool of_source, double resolution, double largest_piece)
      : overlay_(overlay),
        of_source_(of_source),
        resolution_(resolution / overlay.unit()),
        largest_piece_(largest_piece / overlay.unit()) {}

  GapMap run() {
    const kernels::MeshView mesh = overlay_.from().tree().mesh();
    for (std::uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex)
      add_vertex(overlay_.vertex(vertex), 0);
    std::vector<std::optional<bool>> is_explained(mesh.vertices.size());
    for (face_ = 0; face_ < mesh.faces.size(); ++face_) {
      const Triangle whole = overlay_.face(face_);
      const auto [a, b, c] = mesh.faces[face_];
      if (overlay_.distance_to_counterpart(whole).value_or(kAnyReach) <= overlay_.rounding()) {
        map_.faces.push_back({a, b, c});
        continue;
      }
      // A corner that has moved shows that the face's gap is not caused by facets.
      is_strict_ = false;
      for (const std::uint32_t corner : {a, b, c}) {
        if (!is_explained[corner]) is_explained[corner] = overlay_.explains_corner(corner);
        is_strict_ = is_strict_ || !*is_explained[corner];
      }
      if (!add_pieces_of(whole)) map_.faces.push_back({a, b, c});
    }
    return std::move(map_);
  }

 private:
  std::optional<Cell::Cover> cover_of(const Vec3& point) {
    return is_strict_ ? overlay_.flat_cover_of(point) : overlay_.cover_of(point, face_);
  }

  double gap_at(const Vec3& point) {
    return std::sqrt(overlay_.nearest(point, 0).squared_distance);
  }

  // Returns false, having added nothing, if the whole face coincides.
  bool add_pieces_of(const Triangle& whole) {
    const std::size_t known = map_.pieces.size();
    unchanged_.clear();
    for (cells_.emplace_back(whole); !cells_.empty();) process_cell(take_last(cells_));
    if (map_.pieces.size() == known) return false;
    for (const Cell& cell : unchanged_) {
      for (const Vec3& corner : cell.corners()) add_vertex(corner, 0);
      add_fan(cell.corners().size());
    }
    return true;
  }

  void process_cell(Cell cell) {
    const Vec3 middle = cell.middle();
    if (const std::optional<Cell::Cover> cover = cover_of(middle)) {
      const std::optional<Vec3> farthest = cell.trim(middle, *cover, cells_);
      if (!farthest) return unchanged_.push_back(cell);
      if (cell.diameter() <= resolution_ && !cover_of(*farthest)) return add_piece(cell, *farthest);
    } else if (cell.diameter() <= resolution_ || is_evenly_changed(cell, middle)) {
      return add_piece(cell, middle);
    }
    cell.halve_into(cells_);
  }

  // Whether the gap is about linear over the cell, so that those at its corners describe it.
  bool is_evenly_changed(const Cell& cell, const Vec3& middle) {
    if (cell.diameter() > largest_piece_) return false;
    double sum = 0;
    for (const Vec3& corner : cell.corners()) {
      // A little inside, or a face that stands on the other surface would be cut up all along it.
      if (cover_of(corner * 0.8 + middle * 0.2)) return false;
      sum += gap_at(corner);
    }
    const double gap = gap_at(middle);
    return std::abs(sum / std::ssize(cell.corners()) - gap) <= gap / 20;
  }

  // `point` is one of the cell's that has changed.
  void add_piece(const Cell& cell, const Vec3& point) {
    const double unit = overlay_.unit();
    const std::span<const Vec3> corners = cell.corners();
    const FaceTree::Foot foot = overlay_.nearest(point, 0);
    GapMap::Piece piece{static_cast<std::uint32_t>(map_.vertices.size()),
                        static_cast<std::uint32_t>(corners.size()),
                        is_inside(overlay_.onto(), point) != of_source_,
                        0,
                        unit * std::sqrt(foot.squared_distance),
                        unit * overlay_.allowance_between(face_, foot.face),
                        overlay_.in_target(foot.point)};
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const double gap = unit * std::max(gap_at(corners[i]), overlay_.rounding());
      add_vertex(corners[i], piece.is_added ? gap : -gap);
      piece.gap = std::max(piece.gap, gap);
      if (i >= 2)
        piece.area +=
            unit * unit *
            length(kernels::math::area_normal<double>({corners[0], corners[i - 1], corners[i]}));
    }
    add_fan(corners.size());
    map_.pieces.push_back(piece);
  }

  void add_vertex(const Vec3& point, double gap) {
    map_.vertices.push_back(overlay_.in_target(point));
    map_.gaps.push_back(static_cast<float>(gap));
  }

  // Of the latest vertices.
  void add_fan(std::uint32_t corners) {
    const std::uint32_t first = map_.vertices.size() - corners;
    for (std::uint32_t i = 2; i < corners; ++i)
      map_.faces.push_back({first, first + i - 1, first + i});
  }

  DirectedOverlay& overlay_;
  bool of_source_;
  double resolution_, largest_piece_;
  std::uint32_t face_ = 0;
  bool is_strict_ = false;
  std::vector<Cell> cells_, unchanged_;
  GapMap map_;
};

// Among thousands of slivers that meet in a point, a few links to each are enough.
constexpr int kMostLinks = 32;

struct Placed {
  const GapMap::Piece* piece;
  std::span<const Vector> corners;
};

DisjointSets joined(std::span<const Placed> pieces, double resolution) {
  Eigen::AlignedBox3d box;
  for (const Placed& placed : pieces) {
    for (const Vector& corner : placed.corners) box.extend(corner);
  }
  const double unit = box.sizes().maxCoeff() + resolution;
  const auto in_tree = [&](const Vector& point) -> Vector { return (point - box.center()) / unit; };
  std::vector<kernels::Point> vertices;
  std::vector<kernels::Face> faces;
  std::vector<std::uint32_t> owners;
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    for (const Vector& corner : pieces[i].corners) {
      const Eigen::Vector3f p = in_tree(corner).cast<float>();
      const auto last = static_cast<std::uint32_t>(vertices.size());
      if (last >= first + 2) faces.push_back({first, last - 1, last});
      vertices.push_back({p.x(), p.y(), p.z()});
      owners.push_back(i);
    }
  }
  const FaceTree tree(std::move(vertices), faces);
  const FaceTree::Margins none = tree.margins(std::vector<float>(faces.size()));

  DisjointSets sets(pieces.size());
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    // Where a change runs out, a band as wide as the allowance coincides.
    const double reach = resolution + 2 * pieces[i].piece->allowance;
    const auto join_near = [&](const Vector& point) {
      int links = 0;
      const auto join = [&](const FaceTree::Foot& foot) {
        const std::uint32_t other = owners[tree.mesh().faces[foot.face].a];
        const bool is_new = sets.find(i) != sets.find(other);
        sets.join(i, other);
        return !is_new && ++links == kMostLinks;
      };
      tree.any_near(vec3_of(in_tree(point)), none, reach / unit, std::ref(join));
    };
    std::ranges::for_each(pieces[i].corners, join_near);
    join_near(pieces[i].piece->nearest);
  }
  return sets;
}

}  // namespace

GapMap map_gaps(const Surface& target, const Surface& source, const Similarity& transform,
                bool of_source, double resolution) {
  DirectedOverlay overlay(target, source, transform, of_source);
  const double largest_piece = std::max(8 * resolution, std::sqrt(target.area()) / 16);
  GapMap map = GapMapper(overlay, of_source, resolution, largest_piece).run();
  if (of_source && transform.mirrors()) {
    for (kernels::Face& face : map.faces) std::swap(face.b, face.c);  // Or it would be inside out.
  }
  return map;
}

std::vector<Region> regions_of(std::span<const GapMap> maps, double resolution) {
  std::vector<Region> regions;
  for (const bool is_added : {true, false}) {
    std::vector<Placed> pieces;
    for (const GapMap& map : maps) {
      for (const GapMap::Piece& piece : map.pieces) {
        if (piece.is_added == is_added)
          pieces.push_back(
              {&piece, std::span(map.vertices).subspan(piece.first_vertex, piece.corners)});
      }
    }
    if (pieces.empty()) continue;
    DisjointSets sets = joined(pieces, resolution);
    std::vector<std::size_t> numbers(pieces.size());
    for (std::uint32_t i = 0; i < pieces.size(); ++i) {
      if (sets.find(i) == i) {
        numbers[i] = regions.size();
        regions.push_back({.box = {}, .is_added = is_added});
      }
      Region& region = regions[numbers[sets.find(i)]];
      for (const Vector& corner : pieces[i].corners) region.box.extend(corner);
      region.gap = std::max(region.gap, pieces[i].piece->gap);
      region.area += pieces[i].piece->area;
    }
  }
  return regions;
}

}  // namespace shapedex::align
