// The nearest models of one list, by plain distance, for any queries.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "host/search/cell_index.h"
#include "host/search/exact_search.h"

namespace shapedex {

inline constexpr float kAnyDistance = std::numeric_limits<float>::infinity();

/// What an approximate search is to be fit for.
struct RecallGoal {
  std::size_t k;
  bool skips_self;  ///< Each row's nearest is itself, and does not count.
  bool is_mutual;
  float least_ratio = 1;
  double recall = 0.98;  ///< On a sample, whose standard error is about 0.003. The promise is 0.97.
};

/// It keeps what it prepares, and several calls may use it at once.
class Finder {
 public:
  explicit Finder(Columns columns);

  [[nodiscard]] const Columns& columns() const { return columns_; }

  /// Each row's `k` nearest columns within `radius`, a band of rows at a time. Models of indexes
  /// are searched by the call's task runner, if it has one. Adds to `call.searched`.
  void find(ModelList rows, std::size_t k, float radius, const HitSink& sink, Call& call,
            Probing probing = {}) const;

  /// From one model to a few columns.
  std::vector<float> distances(ModelList row, std::span<const std::uint32_t> columns,
                               Call& call) const;

  /// For an approximate search of these rows, whole or in parts made by `part_of`. A note tells the
  /// recall.
  Probing probing_for(ModelList rows, std::size_t k, Call& call) const;
  /// The narrowest that finds enough for a sample of the rows, or exact if that is about as quick.
  Probing measure(ModelList rows, const RecallGoal& goal, Call& call) const;

 private:
  [[nodiscard]] bool goes_to_workers(const ModelList& rows, const Call& call) const;
  [[nodiscard]] bool repays_sample(std::size_t rows, std::size_t k) const;
  const CellIndex& cells(Call& call) const;

  SearchSummary find_in_cells(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                              Call& call, Probing probing) const;
  SearchSummary find_by_shortlist(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                                  Call& call, Probing probing) const;

  Columns columns_;
  bool is_shortlister_ = false;
  std::unique_ptr<Finder> shortlister_;
  Lazy<CellIndex> cells_;
  std::array<Lazy<Probing>, 33> for_meshes_;  // For a k up to each power of 2.
};

}  // namespace shapedex
