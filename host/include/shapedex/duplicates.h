// Copies of models, within one collection or across two. Descriptors propose pairs, and each pair
// is then aligned and measured on its files. No file is ever changed.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "shapedex/index.h"

namespace shapedex {

struct DuplicateRequest {
  /// With it, each pair is a model of the first index and a model of this one.
  std::optional<Index> against;
  /// The largest deviation, as a share of the diameter: from 0.0001 to 0.1.
  double tolerance = 0.005;
  /// Without these, such pairs are listed but belong to no group.
  bool allow_scaled = false;
  bool allow_mirrored = false;
  /// For a file that declares no unit, beside one that does.
  double assumed_metres_per_unit = 0.001;
};

/// A pair is of the last kind that fits it.
enum class CopyKind {
  kSameBytes,
  kSameGeometry,  ///< As many triangles, and a deviation that is only rounding.
  kRemeshed,
  kScaled,
  kMirrored  ///< No fit without a mirror is within the tolerance.
};

/// "same bytes", "same geometry", "remeshed", "scaled" or "mirrored".
std::string_view name_of(CopyKind kind);

struct DuplicatePair {
  std::uint32_t group = 0;  ///< From 1, or 0 for none.
  /// Models' numbers. In a group of one collection, `a` is the representative. With `against`, `b`
  /// is a model of that index.
  std::uint32_t a = 0, b = 0;
  CopyKind kind = CopyKind::kSameBytes;
  /// The largest distance from either surface to the other under `transform`, over a's diameter.
  double deviation = 0;
  double scale = 1;  ///< What gives b the size of a, once their units agree.
  bool mirrored = false;
  /// Rows of the matrix that takes (x, y, z, 1) of b's file onto a's.
  std::array<std::array<double, 4>, 4> transform{
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
};

struct Duplicates {
  std::vector<DuplicatePair> pairs;  ///< By group, with those of none last; then by a and b.
  std::uint32_t groups = 0;
  std::uint64_t checks = 0;  ///< Pairs of meshes that were aligned.
  /// Files that have changed or gone since they were indexed. `Options::skipped` gets each.
  std::uint64_t skipped = 0;
  /// Files that two names lead to, or that both indexes hold. None is paired with itself.
  std::uint64_t reached_twice = 0;
};

/// Reads the models' files, on the CPU. The result does not depend on the threads or the memory.
/// Throws a UsageError if the request is out of its limits, or the indexes' recipes differ.
Duplicates find_duplicates(const Index& index, const DuplicateRequest& request = {},
                           const Options& options = {});

}  // namespace shapedex
