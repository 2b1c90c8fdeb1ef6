// The measures of Princeton's psbTable, mean average precision, and precision against recall.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/eval/benchmark_sets.h"

namespace shapedex {

struct QueryChoice {
  std::vector<std::uint32_t> queries;
  LeftOut left_out;
};

/// The benchmark's share of the queries that have enough classmates. Throws a DataError if that
/// is none.
QueryChoice choose_queries(const BenchmarkSets& sets, const Benchmark& benchmark);

class Scorer {
 public:
  Scorer(const BenchmarkSets& sets, const QueryChoice& choice);

  /// Scores one of the chosen queries from its distances to all targets; ties go to the lower
  /// number. Different queries may be scored at once.
  void add(std::size_t chosen, std::span<const float> distances);
  [[nodiscard]] Evaluation evaluation() const;

 private:
  const BenchmarkSets* sets_;
  const QueryChoice* choice_;
  std::vector<std::vector<std::uint32_t>> members_;
  std::vector<Scores> scores_;
  std::vector<PrecisionCurve> curves_;
};

}  // namespace shapedex
