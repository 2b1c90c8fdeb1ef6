// Re-ranked distances between two lists of models.
#pragma once

#include <cstddef>
#include <vector>

#include "host/search/neighbor_graph.h"

namespace shapedex {

/// The graph is that of the columns. Unless the rows are the same list, each is a query by itself.
class Reranker {
 public:
  Reranker(const Encoder& encoder, const Metric& metric, ModelList rows, ModelList columns,
           bool approximate, Call& call);
  Reranker(const Reranker&) = delete;
  Reranker& operator=(const Reranker&) = delete;

  /// The most rows to diffuse at once.
  [[nodiscard]] std::size_t band_rows() const;
  std::vector<Diffusion> diffuse(Range rows);
  NeighborGraph& graph() { return graph_; }

  /// What sorting each row of the re-ranked matrix would give.
  void find(std::size_t k, float radius, const HitSink& sink);

  /// Its columns are the distinct shapes.
  Finder& finder() { return finder_; }

 private:
  [[nodiscard]] ModelList shapes() const { return {columns_.segments, shape_slots_}; }
  std::vector<std::vector<kernels::Hit>> plain_hits(Range rows, std::size_t k, float radius);
  std::vector<kernels::Hit> nearest_shapes(std::size_t row, const Diffusion& diffusion,
                                           std::vector<kernels::Hit> known, std::size_t k,
                                           float radius);

  ModelList rows_;
  ModelList columns_;
  Call* call_;
  NeighborGraph graph_;
  std::vector<Slot> shape_slots_;
  Finder finder_;
};

}  // namespace shapedex
