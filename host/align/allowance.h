// How far the surface that a mesh stands for may lie from it, place by place.
//
// Coplanar faces form a facet. A facet among others of like width, across blunt edges, is a chord
// of a curve, and allows the chord's height. Any other facet is flat, and allows only rounding. The
// corners of a chord lie on the curve, so the allowance falls to rounding there too.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "host/align/edges.h"
#include "host/align/face_tree.h"
#include "host/align/frame.h"

namespace shapedex::align {

/// How far saving may have moved a mesh's points, in the unit of its prepared vertices.
struct Precision {
  Precision(const PreparedMesh& mesh, const Frame& frame);

  /// The allowance that holds before the edges have been analysed.
  [[nodiscard]] double least() const {
    return storage + std::min(digits, earlier_saves) + earlier_saves;
  }

  double storage;  ///< From keeping it as float32 here.
  double digits;   ///< The file's last digit. Round numbers that a designer chose look the same.
  double earlier_saves;  ///< Earlier files and programs, which this file's digits do not show.
  /// False if the mesh is so spread out that float32 cannot hold its details.
  bool resolves_surface;
};

/// With a margin for what the facets leave unknown.
struct ChordHeights {
  std::vector<float> faces;   ///< 0 on a flat facet.
  std::vector<float> slopes;  ///< By face: how steeply the curve can leave a corner.
  /// 0 at the corners of chords. A vertex that a cut or a subdivision left on a chord is not one.
  std::vector<float> vertices;
};

/// `noise` is what rounding has surely done to the vertices, and `rounding` what it may have.
ChordHeights chord_heights(const kernels::MeshView& mesh, std::span<const Edge> edges, double noise,
                           double rounding);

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
