#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cpu/checked_search.h"
#include "kernels/cpu/row_matcher.h"

namespace shapedex::kernels::cpu {

/// One row's distances to a few candidates. Each channel and pose starts as its bound and is made
/// exact, cheapest first, only while the candidate can still come within a threshold.
class Refiner {
 public:
  /// Fills register tiles, yet lets the caller's threshold follow closely.
  static constexpr std::size_t kMostCandidates = 32;

  Refiner(const MatchKernels& simd, const Search& search, const ColumnCheck& check);

  void start_row(std::size_t row);
  /// Makes each distance exact, or else greater than `threshold`.
  void refine(std::span<Hit> candidates, float threshold);
  /// How many candidates their bounds have not ruled out.
  [[nodiscard]] std::uint64_t refined() const { return refined_; }

 private:
  struct Channel {
    RowMatcher bound;
    RowMatcher exact;
    bool is_own_bound = false;
    std::array<std::array<std::int32_t, kMostCandidates>, kVisiblePoses> l1{};
  };

  void make_exact(std::size_t channel, std::size_t pose, std::span<const Hit> candidates,
                  float threshold);
  /// Added up exactly as distances are, so that a bound stays a bound.
  [[nodiscard]] float distance(std::size_t candidate, std::size_t left_out = SIZE_MAX) const;

  const Search* search_;
  const ColumnCheck* check_;
  std::vector<Channel> channels_;
  std::vector<std::size_t> cheapest_first_;
  std::uint64_t refined_ = 0;
};

}  // namespace shapedex::kernels::cpu
