// What the CPU's code matcher works out once for a metric, and the form that it gives a row.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/code/backend.h"

namespace shapedex::kernels::cpu {

/// A word is as many consecutive values as one lane multiplies at a time: `group` along an axis of
/// the triples, and 4 invariant ones. Records are read in chunks of 16 bytes.
struct CodePlan {
  static constexpr std::size_t kChunk = 16;
  /// Columns are packed with this added, since the instructions take one unsigned side.
  static constexpr int kOffset = 128;

  /// A query is 32-bit numbers: these, the invariant words, and then, for each pose and kind, what
  /// cancels kOffset on each axis and the words as [word][axis]. Words of two bytes are repeated.
  enum Header : std::size_t {
    /// Whether two neighbouring values are so large that the sum of their products could saturate.
    /// All values are then halved, and the other halves follow `half_size` numbers later.
    kIsSplit,
    kInvariantTerm,  ///< The row's own part of the invariant square, kOffset's included.
    kNorms,          ///< The squared length of each pose.
    kHeaderSize = kNorms + kVisiblePoses
  };

  CodePlan(const code::Metric& metric, std::size_t group);

  /// Fills `query_size()` numbers, or only the first half.
  void write_query(const std::int8_t* record, bool is_mirrored, std::int32_t* query) const;
  [[nodiscard]] std::size_t query_size() const { return 2 * half_size; }

  /// What one column takes of a packed block.
  [[nodiscard]] std::size_t packed_bytes() const {
    return (1 + kVisiblePoses) * sizeof(std::int32_t) + used_invariants.size() +
           3 * poses * used_triples.size();
  }

  /// What is read of a record. Never empty.
  [[nodiscard]] code::Range read_bytes() const {
    if (used_invariants.empty()) return {0, std::max<std::size_t>(1, sizes.turning_values())};
    return {poses > 0 ? 0 : first_invariant, first_invariant + used_invariants.size()};
  }

  code::Sizes sizes;
  std::size_t transforms;
  std::size_t group;
  std::size_t poses = 0;  ///< 0 if no triple is used.
  /// The words that hold the used triples of each kind. Two kinds may share one.
  std::array<code::Range, code::kKinds> kind_words;
  std::size_t first_invariant = 0;  ///< In a record: where the first chunk with a used one starts.
  /// Masks of 0 or -1, in whole chunks. That of the invariant values starts at `first_invariant`.
  std::vector<std::int8_t> used_triples, used_invariants;
  std::array<std::vector<std::int8_t>, 3> mirror_negates;  ///< For each axis.
  std::size_t half_size;

 private:
  bool write_part(const std::int8_t* record, bool is_mirrored, int part, std::int32_t* query) const;
};

}  // namespace shapedex::kernels::cpu
