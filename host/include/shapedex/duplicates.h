// Copies and changed versions of models, within one collection or across two. Descriptors propose
// pairs, and each pair is then aligned and measured on its files. No file is ever changed.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shapedex/index.h"

namespace shapedex {

struct DuplicateRequest {
  static constexpr double kUsualTolerance = 0.005;

  /// With it, each pair is a model of the first index and a model of this one.
  std::optional<Index> against;
  /// Two models that are this close everywhere are at least changed versions of each other. It is a
  /// share of the diameter, from 0.0001 to 0.1. One below the usual bounds copies too.
  double tolerance = kUsualTolerance;
  /// Without these, such pairs are listed but belong to no group.
  bool allow_scaled = false;
  bool allow_mirrored = false;
  /// For a file that declares no unit.
  double assumed_metres_per_unit = 0.001;
  /// Groups the changed versions that are within the tolerance.
  bool allow_changed = false;
  /// The tolerance as a length, in place of the share. It bounds copies too.
  std::optional<double> tolerance_mm{};
  /// Which file of a group to keep: "newest", "oldest" or a glob. Each settles the ties of the one
  /// before it. After them CAD files come first, and then the most triangles and the name.
  std::vector<std::string> prefer{};
  /// In place of `against`: files, archives or folders that no index holds. Only the 500 models
  /// nearest to each are read.
  std::vector<std::filesystem::path> against_files{};
};

/// A pair of files is of the last kind that fits it, up to kChanged. In all but that one, meshing
/// and rounding explain the gap at every point.
enum class CopyKind {
  kSameBytes,
  kSameGeometry,  ///< As many triangles, and a deviation that is only rounding.
  kRemeshed,
  kScaled,
  kMirrored,     ///< Only a mirror image fits.
  kChanged,      ///< Another part, but within the tolerance or with most of its surface in common.
  kContainedIn,  ///< The file `a` is a copy of `b`, which is a part of another file.
  kContains      ///< The same the other way round, which needs `against`.
};

/// "same bytes", "same geometry", "remeshed", "scaled", "mirrored", "changed", "is contained in" or
/// "contains".
std::string_view name_of(CopyKind kind);

struct DuplicateFile {
  std::uint64_t bytes = 0;
  std::int64_t modified = 0;  ///< In seconds since 1970. For a member of an archive, the archive's.
  bool is_in_archive = false;
};

struct DuplicatePair {
  std::uint32_t group = 0;  ///< From 1, or 0 for none.
  /// Models' numbers. In a group of one collection, `a` is the one to keep. With `against`, `b` is
  /// a model of that index.
  std::uint32_t a = 0, b = 0;
  CopyKind kind = CopyKind::kSameBytes;
  /// The largest distance from either surface to the other under `transform`, over a's diameter.
  double deviation = 0;
  double scale = 1;  ///< What gives b the size of a, once their units agree.
  bool mirrored = false;
  /// Rows of the matrix that takes (x, y, z, 1) of b's file onto a's.
  std::array<std::array<double, 4>, 4> transform{
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  double gap = 0;     ///< That largest distance, in millimetres on a.
  double shared = 1;  ///< The share of both surfaces' area that coincides, to about 0.01.
  bool is_within_tolerance = true;
  DuplicateFile file_a{}, file_b{};
  /// Whether b's file could be removed. Of the rows that share a `b`, only one says so.
  bool is_redundant = false;
};

struct Duplicates {
  std::vector<DuplicatePair> pairs;  ///< By group, with those of none last; then by a and b.
  std::uint32_t groups = 0;
  std::uint64_t checks = 0;  ///< Pairs of meshes that were aligned.
  /// Files that have changed or gone since they were indexed. `Options::skipped` gets each.
  std::uint64_t skipped = 0;
  /// Files that two names lead to, or that both indexes hold. None is paired with itself.
  std::uint64_t reached_twice = 0;
  std::uint64_t redundant_bytes = 0;      ///< What removing the redundant files would free.
  std::vector<std::uint32_t> unjudged{};  ///< The first index's models among the skipped.
  /// The index of each `b`, if that is another. For `against_files` it is only in memory.
  std::optional<Index> against{};
  /// If an index has parts: the files that are copies of one, by `a` and `b`. A part has its own
  /// number, which `Index::name` and `Index::part` take. None is in a group or redundant.
  std::vector<DuplicatePair> contained{};

  /// `pairs` and then `contained`, as the command lists them.
  [[nodiscard]] std::vector<DuplicatePair> rows() const;
};

/// Reads the models' files, on the CPU. The result does not depend on the threads or the memory.
/// Throws a UsageError if the request is out of its limits, or the indexes' recipes differ.
Duplicates find_duplicates(const Index& index, const DuplicateRequest& request = {},
                           const Options& options = {});

/// The full paths of the redundant files. Each is read once more, and so is the file that is kept
/// in its place. If either has changed, the path is left out and `Options::skipped` gets the cause.
std::vector<std::filesystem::path> redundant_files(const Index& index, const Duplicates& found,
                                                   const Options& options = {});

/// What the tolerance is, such as "0.5% of a model's diameter" or "0.05 mm".
std::string tolerance_in_words(const DuplicateRequest& request);

}  // namespace shapedex
