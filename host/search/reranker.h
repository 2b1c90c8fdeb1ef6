// Re-ranked distances between two lists of models.
#pragma once

#include <cstddef>
#include <vector>

#include "host/search/neighbor_graph.h"

namespace shapedex {

/// The graph is that of the columns. Unless the rows are the same list, each is a query by itself.
/// It keeps the graph, and several calls may use it at once.
class Reranker {
 public:
  Reranker(const Columns& columns, bool approximate);
  Reranker(const Reranker&) = delete;
  Reranker& operator=(const Reranker&) = delete;

  /// The most rows to diffuse at once.
  static std::size_t band_rows(const Call& call);
  std::vector<Diffusion> diffuse(ModelList rows, Range band, Call& call,
                                 Probing probing = {}) const;
  [[nodiscard]] const NeighborGraph& graph() const { return graph_; }

  /// What sorting each row of the re-ranked matrix would give.
  void find(ModelList rows, std::size_t k, float radius, const HitSink& sink, Call& call) const;

  using PairTest = std::function<bool(std::size_t row, std::uint32_t model)>;
  /// For some of the rows, the wanted models whose distances shrink, in no order.
  void find_discounted(ModelList rows, Range some, const PairTest& is_wanted, const HitSink& sink,
                       Call& call) const;

 private:
  void find_lists(std::span<const std::uint32_t> shapes, std::size_t k, const HitSink& sink,
                  Call& call) const;
  std::vector<std::vector<kernels::Hit>> plain_hits(ModelList rows, std::size_t k, float radius,
                                                    Call& call, Probing probing) const;
  std::vector<kernels::Hit> nearest_shapes(ModelList row, const Diffusion& diffusion,
                                           std::vector<kernels::Hit> known, std::size_t k,
                                           float radius, Call& call) const;

  ModelList models_;
  NeighborGraph graph_;
  std::vector<Slot> shape_slots_;
  Finder finder_;  // Its columns are the distinct shapes.
  bool approximate_;
  Lazy<Probing> for_links_;
};

}  // namespace shapedex
