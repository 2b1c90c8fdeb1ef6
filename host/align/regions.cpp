#include "host/align/regions.h"

#include <algorithm>

#include "host/align/disjoint_sets.h"

namespace shapedex::align {
namespace {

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
