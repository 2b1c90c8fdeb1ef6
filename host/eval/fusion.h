// A method's distances: the weighted sum of its sources.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/eval/row_source.h"

namespace shapedex {

/// Throws a UsageError unless the method has sources and weights that can be added up.
BenchmarkSets benchmark_sets_of(const Method& method, const Benchmark& benchmark);

class Fusion {
 public:
  /// Gets a row's distances to all targets, before and after re-ranking, from several threads.
  using Visit = std::function<void(std::size_t row, std::span<const float> plain,
                                   std::span<const float> final)>;

  /// `queries` are the numbers of the queries that become rows.
  Fusion(const Method& method, const Benchmark& benchmark, const BenchmarkSets& sets,
         std::span<const std::uint32_t> queries, Call& call);

  [[nodiscard]] bool reranks() const;
  void visit_rows(const Visit& visit);

 private:
  struct Term {
    std::unique_ptr<RowSource> source;
    double factor;
    bool reranks;
    std::vector<Diffusion> diffusions{};
  };

  void fuse(std::size_t row, std::size_t in_band, const Visit& visit) const;

  std::vector<Term> terms_;
  std::size_t rows_;
  std::size_t columns_;
  Call* call_;
};

}  // namespace shapedex
