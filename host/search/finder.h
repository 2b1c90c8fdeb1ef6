// The nearest models of one list, by plain distance, for any queries.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "host/search/comparison.h"
#include "host/search/key_index.h"

namespace shapedex {

inline constexpr float kAnyDistance = std::numeric_limits<float>::infinity();

/// About how much of a whole matrix's work is left by lower bounds.
inline constexpr double kPrunedWorkShare = 0.1;

/// Gets each row's hits, nearest first, in the order of the rows.
using HitSink = std::function<void(std::size_t row, std::span<const kernels::Hit>)>;

inline HitSink collect_into(std::vector<std::vector<kernels::Hit>>& lists) {
  return [&lists](std::size_t, std::span<const kernels::Hit> hits) {
    lists.emplace_back(hits.begin(), hits.end());
  };
}

/// It keeps what it prepares, and several calls may use it at once.
class Finder {
 public:
  /// If `approximate`, only models with near keys are compared, on the CPU.
  Finder(Columns columns, bool approximate);

  [[nodiscard]] const Columns& columns() const { return columns_; }

  /// Each row's `k` nearest columns within `radius`, a band of rows at a time. Models of indexes
  /// are searched by the call's task runner, if it has one. Adds to `call.searched`.
  void find(ModelList rows, std::size_t k, float radius, const HitSink& sink, Call& call) const;

  /// From one model to a few columns.
  std::vector<float> distances(ModelList row, std::span<const std::uint32_t> columns,
                               Call& call) const;

  /// If it is approximate, tells the call what share of the `k` nearest it finds for a sample of
  /// the rows. With `skip_first`, each row's nearest is itself and does not count.
  void note_recall(ModelList rows, std::size_t k, float radius, bool skip_first, Call& call) const;

 private:
  [[nodiscard]] bool goes_to_workers(const ModelList& rows, const Call& call) const;
  [[nodiscard]] bool goes_by_keys(std::size_t k) const;
  const KeyIndex& keys(Call& call) const;

  SearchSummary find_exactly(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                             Call& call) const;
  SearchSummary find_by_keys(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                             Call& call) const;
  SearchSummary find_by_shortlist(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                                  Call& call) const;
  kernels::SearchResult nearest_by_keys(ModelList row, std::size_t k, float radius,
                                        Call& call) const;
  void add_nearest(ModelList row, std::span<const std::uint32_t> columns, std::size_t k,
                   float radius, kernels::SearchResult& so_far, Call& call) const;

  Columns columns_;
  bool approximate_;
  bool is_shortlister_ = false;
  std::unique_ptr<Finder> shortlister_;
  Lazy<KeyIndex> keys_;
};

}  // namespace shapedex
