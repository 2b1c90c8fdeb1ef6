#pragma once

#include <memory>
#include <span>

#include "shapedex/engine.h"
#include "shapedex/search.h"

namespace shapedex {

/// As `Search`, less the metric.
struct Nearest {
  std::size_t k = 10;
  float radius = std::numeric_limits<float>::infinity();
  bool approximate = false;
  Filter filter{};
  bool fold_copies = false;
};

inline Nearest nearest_of(const Search& search) {
  return {search.k, search.radius, search.approximate, search.filter, search.fold_copies};
}

/// An index under one metric. It keeps what a search prepares, such as copies on a GPU and the
/// cells of approximate search and the graph of re-ranking, so only the first search pays for them.
/// Answers do not depend on earlier searches. Any number of threads may search at once; they take
/// turns only if the index is too large for the engine's memory. Copies share their data.
///
/// Searches run on its engine. Of their options, the device, the callbacks and the cluster count.
class Searcher {
 public:
  /// Throws a UsageError if the metric does not fit the index.
  explicit Searcher(Index index, const Metric& metric = {}, const Engine& engine = Engine());

  [[nodiscard]] const Index& index() const;
  [[nodiscard]] const Engine& engine() const;

  /// The first approximate query sets the search's width from a sample of the index, as does the
  /// first to pass each of k = 64, 128, 256 and so on. Thousands of meshes are sampled themselves.
  SearchSummary query(std::span<const Mesh> meshes, const Nearest& nearest,
                      const NeighborSink& sink, const Options& options = {}) const;
  /// Every model and part as a query, among the others.
  SearchSummary neighbors(const Nearest& nearest, const NeighborSink& sink,
                          const Options& options = {}) const;
  /// One row of `neighbors`.
  SearchSummary neighbors_of(std::uint32_t model, const Nearest& nearest, const NeighborSink& sink,
                             const Options& options = {}) const;
  /// Every model of an index with the same recipe as a query.
  SearchSummary neighbors_of(const Index& queries, const Nearest& nearest, const NeighborSink& sink,
                             const Options& options = {}) const;

  /// The models and parts that a filter lets through, leaving aside `size_within`, in order.
  [[nodiscard]] std::vector<std::uint32_t> passing(const Filter& filter) const;
  /// The models with the same descriptor and size as this one, itself included, that a filter lets
  /// through.
  [[nodiscard]] std::vector<std::uint32_t> copies_of(std::uint32_t model,
                                                     const Filter& filter = {}) const;

  /// Does now what searches would otherwise do as they need it. With re-ranking that is a search
  /// for every model, of which a query needs about 200.
  void prepare(bool approximate = false, const Options& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace shapedex
