// How far the surface that a mesh stands for may lie from it, place by place.
//
// Coplanar faces form a facet. A facet among others of like width, across blunt edges, is a chord
// of a curve, and allows the chord's height. Any other facet is flat, and allows only rounding. The
// corners of a chord lie on the curve, so the allowance falls to rounding there too.
#pragma once

#include <cstdint>
#include <vector>

#include "host/align/edges.h"
#include "host/align/face_tree.h"
#include "host/align/precision.h"

namespace shapedex::align {

/// Points and lengths are in the tree's coordinates. Each allowance includes the rounding.
class Allowance {
 public:
  /// `file_axes` are as rows.
  Allowance(const FaceTree& tree, std::span<const Edge> edges, const Precision& precision,
            const Matrix& file_axes);

  [[nodiscard]] double rounding() const { return rounding_; }
  [[nodiscard]] const FaceTree::Margins& margins() const { return margins_; }
  /// By chord: how far a flat face that ends on it may overshoot the curve, or fall short.
  [[nodiscard]] const FaceTree::Margins& rims() const { return rims_; }
  [[nodiscard]] double of_face(std::uint32_t face) const { return margins_.faces[face]; }
  [[nodiscard]] double of_vertex(std::uint32_t vertex) const { return vertices_[vertex]; }
  /// Whether it is on an edge between two facets.
  [[nodiscard]] bool is_corner(std::uint32_t vertex) const { return smoothings_[vertex] >= 0; }
  /// How far away a surface can be that is smooth where this corner is sharp. For a blunt one, any
  /// distance.
  [[nodiscard]] double smoothing(std::uint32_t vertex) const { return smoothings_[vertex]; }
  /// At most `of_face`.
  [[nodiscard]] double at(const FaceTree::Foot& foot) const;
  /// To the nearest of the face's sides that could be a sharp edge in another tessellation.
  [[nodiscard]] double distance_to_crease(const Vec3& point, std::uint32_t face) const;

 private:
  void find_corners(std::span<const Edge> edges);

  const FaceTree* tree_;
  double rounding_;
  FaceTree::Margins margins_, rims_;
  std::vector<float> slopes_;
  std::vector<float> vertices_;
  std::vector<float> smoothings_;
  std::vector<std::uint8_t> smooth_sides_;  // By face, a bit for the side opposite each corner.
};

}  // namespace shapedex::align
