// What shape contexts keep of a mesh. Its histograms are 50 times as large, and quick to count.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/context_backend.h"
#include "kernels/mesh_view.h"

namespace shapedex::kernels::contexts {

/// Indexes store it as it is laid out here.
struct Outline {
  static constexpr int kSide = 6;
  using Occupancy = std::array<std::uint8_t, kSide * kSide * kSide>;

  /// The surface's standard deviation along each axis, as a share of all three, and never 0. This
  /// is the "heaviness" from which section 4.1 derives its weights.
  std::array<float, 3> heaviness;
  /// The square root of the surface's share in each cell of a grid about the centre, z fastest.
  Occupancy occupancy;
  std::uint32_t left_handed;  ///< 1 if the samples are a mirror image of the mesh.
};

struct Sampling {
  unsigned samples;
  std::uint64_t seed;
  bool principal_axes;  ///< Or else the mesh's own.
};

struct Model {
  Outline outline;
  /// Each is the farthest from those before it, so every prefix is evenly spread too.
  std::vector<Sample> samples;
  std::vector<Point> places;  ///< The same points on the mesh, unrounded.
};

/// Every back end takes its samples from here.
Model describe(const MeshView& mesh, const Sampling& sampling);

}  // namespace shapedex::kernels::contexts
