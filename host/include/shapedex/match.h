// Correspondences between two meshes, and the transform that lays one on the other.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "shapedex/contexts.h"
#include "shapedex/mesh.h"
#include "shapedex/options.h"

namespace shapedex {

struct MatchRequest {
  ShapeContexts contexts;
  /// For the second mesh, if it is to be sampled differently.
  std::optional<int> samples_b, seed_b;
  bool distinguish_mirrors = false;  ///< Never mirror the second mesh.
};

struct Correspondence {
  std::array<double, 3> a, b;  ///< Each in its own file's coordinates.
  double cost;
  double weight;  ///< Those of one sample of the first mesh sum to 1.
};

/// Rows of a matrix that takes (x, y, z, 1) of the second mesh to the first one's coordinates.
using Transform = std::array<std::array<double, 4>, 4>;

/// Lengths are in the first mesh's unit.
struct Match {
  double cost;  ///< From 0 to 1. An index with the same settings gives the same.

  /// From matching once more under `transform`, so that they agree with it where a symmetry leaves
  /// a choice. Samples that got a dummy have none.
  std::vector<Correspondence> correspondences;
  double aligned_cost;  ///< Of that matching.

  /// By least squares on the correspondences. What they leave open, such as the direction across a
  /// flat mesh, is as in `transform`.
  Transform affine;
  double affine_residual;  ///< The correspondences' root mean square gap under it.

  /// A similarity, refined by ICP. It mirrors only if that fits clearly better.
  Transform transform;
  double scale;
  bool mirrored;
  /// Distances from each surface to the other under `transform`: their root mean square by area,
  /// and the largest that was found.
  double residual, largest_residual;
};

/// Throws a UsageError if the request is out of its limits.
Match match(const Mesh& a, const Mesh& b, const MatchRequest& request = {},
            const Options& options = {});

/// Only `Match::cost`, which needs no alignment.
double match_cost(const Mesh& a, const Mesh& b, const MatchRequest& request = {},
                  const Options& options = {});

/// These replace only a file that one of them wrote. The second mesh under `transform`, as .obj,
/// .ply, .off or .stl.
void write_aligned(const Mesh& b, const Match& match, const std::filesystem::path& file);
/// A line from each sample of the first mesh to its partner on the aligned one, as .obj or .ply.
void write_correspondence_lines(const Match& match, const std::filesystem::path& file);

/// These throw now if the function above would refuse the file.
void check_aligned_destination(const std::filesystem::path& file);
void check_lines_destination(const std::filesystem::path& file);

}  // namespace shapedex
