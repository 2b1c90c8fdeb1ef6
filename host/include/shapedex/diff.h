// Where two versions of a part differ.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "shapedex/mesh.h"
#include "shapedex/options.h"

namespace shapedex {

struct DiffRequest {
  /// Without these, the second mesh is only turned and moved.
  bool allow_scaled = false;
  bool allow_mirrored = false;
  double assumed_metres_per_unit = 0.001;  ///< For a mesh that declares no unit.
};

/// A connected patch of change. Lengths are in millimetres, along the first mesh's axes.
struct DiffRegion {
  bool is_added = false;  ///< The second mesh has more material here; or else less.
  double gap = 0;         ///< The largest.
  /// The middle and the sides of the box around it.
  std::array<double, 3> place{}, size{};
  double area = 0;  ///< On both surfaces together.
};

/// One of the meshes, cut along the outlines of the changes, in the first one's coordinates.
struct DiffSurface {
  std::vector<std::array<double, 3>> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  /// By vertex, in millimetres: 0 where the meshes coincide, negative where material was removed.
  std::vector<float> gaps;
};

/// The meshes coincide wherever meshing and rounding explain the gap between them.
struct Diff {
  double gap = 0;     ///< The largest distance from either surface to the other, in millimetres.
  double shared = 1;  ///< The share of both surfaces' area that coincides.
  /// Rows of the matrix that takes (x, y, z, 1) of the second mesh onto the first.
  std::array<std::array<double, 4>, 4> transform{};
  double scale = 1;  ///< Once their units agree.
  bool mirrored = false;
  double millimetres_per_unit = 1;  ///< Of the first mesh.
  std::vector<DiffRegion> regions;  ///< The largest gap first. There is none between copies.
  std::array<DiffSurface, 2> surfaces;
};

/// Lays `b` on `a` by what they have in common. It runs on the CPU.
Diff diff(const Mesh& a, const Mesh& b, const DiffRequest& request = {},
          const Options& options = {});

/// The second mesh and what has changed of the first, coloured by gap, as .ply or .glb. Replaces
/// only a file that it wrote.
void write_coloured(const Diff& diff, const std::filesystem::path& file);
/// Throws now if `write_coloured` would refuse the file.
void check_coloured_destination(const std::filesystem::path& file);

}  // namespace shapedex
