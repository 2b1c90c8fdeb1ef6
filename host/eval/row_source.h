// One source's distances from some queries to all targets, a band of rows at a time.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "host/eval/benchmark_sets.h"
#include "host/search/neighbor_graph.h"

namespace shapedex {

/// The places of the rows and columns in a source.
struct Placement {
  std::vector<std::uint32_t> rows, columns;
  std::vector<std::uint32_t> self_columns;  ///< For each row, its column or kNotATarget.

  [[nodiscard]] bool are_all_targets() const {
    return std::ranges::count(self_columns, kNotATarget) == 0;
  }
};

class RowSource {
 public:
  virtual ~RowSource() = default;

  /// The most rows that are worth loading at once.
  [[nodiscard]] virtual std::size_t band_rows() const = 0;
  virtual void load(Range rows) = 0;
  /// Of the rows last loaded. It may be called from several threads at once.
  [[nodiscard]] virtual std::vector<float> row(std::size_t row) const = 0;

  /// These two are for a source that re-ranks.
  virtual std::vector<Diffusion> diffuse(Range rows);
  virtual const NeighborGraph& graph() = 0;

 protected:
  RowSource(Placement placement, Call& call) : placement_(std::move(placement)), call_(&call) {}

  Placement placement_;
  Call* call_;
};

std::unique_ptr<RowSource> open_index_rows(const DistanceSource& source, Placement placement,
                                           Call& call);
std::unique_ptr<RowSource> open_matrix_rows(const DistanceSource& source, const SourceNames& names,
                                            const BenchmarkSets& sets, Placement placement,
                                            Call& call);

}  // namespace shapedex
