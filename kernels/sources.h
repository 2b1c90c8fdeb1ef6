#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace shapedex::kernels {

/// What is known of one source: its features, component by component, and its weight.
enum Column : int {
  // The paper's. Of these the visible surface has R, the normal and the weight.
  kR,
  kRhatX,
  kRhatY,
  kRhatZ,
  kNhatX,
  kNhatY,
  kNhatZ,
  kA,
  kD,
  kSI,
  kWeight,
  // The visible surface's own: see math/relief-inl.h.
  kPX,
  kPY,
  kPZ,
  kOutlineX,
  kOutlineY,
  kOutlineZ,
  kOutlineWeight,
  kThickness,
  kConvexity,
  kElongation,
  kInterior,
  kColumnCount
};

inline constexpr int kTriangleColumns = kWeight + 1;

/// The observations s_k and weights w_k of one mesh, in no particular order. Weights sum to 1.
/// Those of triangles leave the columns from kTriangleColumns on empty.
struct Sources {
  std::array<std::vector<float>, kColumnCount> columns;

  [[nodiscard]] std::size_t size() const { return columns[kWeight].size(); }
};

/// Where sources come from.
enum class Origin {
  kTriangles,  ///< One to a triangle, as in the paper.
  kVisible     ///< Pixels of depth images: see views.h.
};

/// The visible surface is described along its principal axes and along its dominant normals.
inline constexpr std::size_t kVisiblePoses = 2;
using VisibleSources = std::array<Sources, kVisiblePoses>;

}  // namespace shapedex::kernels
