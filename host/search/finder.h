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
#include "host/segments/page_budget.h"

namespace shapedex {

inline constexpr float kAnyDistance = std::numeric_limits<float>::infinity();

/// About how much of a whole matrix's work is left by lower bounds.
inline constexpr double kPrunedWorkShare = 0.1;

/// Gets each row's hits, nearest first, in the order of the rows.
using HitSink = std::function<void(std::size_t row, std::span<const kernels::Hit>)>;

class Finder {
 public:
  /// Rows will come from `queries` or `columns`. If `approximate`, only models with near keys are
  /// compared, on the CPU. Models of indexes are searched on the call's cluster, if it has one.
  Finder(const Encoder& encoder, const Metric& metric, ModelList queries, ModelList columns,
         bool approximate, Call& call);

  /// Each row's `k` nearest columns within `radius`, a band of rows at a time.
  void find(ModelList rows, std::size_t k, float radius, const HitSink& sink);
  /// From one row to a few columns. It may be called from several threads at once.
  std::vector<float> distances(ModelList rows, std::size_t row,
                               std::span<const std::uint32_t> columns);

  /// Ends an approximate search, and tells the job what share of the `k` nearest it finds for a
  /// sample of the rows. With `skip_first`, each row's nearest is itself and does not count.
  void note_recall(ModelList rows, std::size_t k, float radius, bool skip_first);

  /// Of all calls of `find`.
  [[nodiscard]] SearchSummary summary() const { return summary_; }

 private:
  SearchSummary find_exactly(ModelList rows, std::size_t k, float radius, const HitSink& sink);
  SearchSummary find_by_keys(ModelList rows, std::size_t k, float radius, const HitSink& sink);
  SearchSummary find_by_shortlist(ModelList rows, std::size_t k, float radius, const HitSink& sink);
  std::vector<float> channel_distances(ModelList row, std::span<const std::uint32_t> columns);
  kernels::SearchResult nearest_by_keys(ModelList row, std::size_t k, float radius);
  void add_nearest(ModelList row, std::span<const std::uint32_t> columns, std::size_t k,
                   float radius, kernels::SearchResult& so_far);

  const Encoder* encoder_;
  MetricTerms terms_;
  ModelList columns_;
  Call* call_;
  bool approximate_;
  bool is_on_cluster_;
  // A GPU would spend longer starting each of these small calls than the CPU does on it.
  std::unique_ptr<kernels::Backend> cpu_;
  PageBudget pages_;
  std::unique_ptr<KeyIndex> keys_;
  std::unique_ptr<Finder> shortlister_;
  SearchSummary summary_;
};

}  // namespace shapedex
