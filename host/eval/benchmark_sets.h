// Which models are queries and targets, and where each source of distances has them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/eval/matrix_names.h"
#include "host/labels/labels.h"

namespace shapedex {

inline constexpr std::uint32_t kNotATarget = UINT32_MAX;

/// What a source calls its rows and columns. A matrix in label order has no names.
struct SourceNames {
  Names rows, columns;
  /// For each row, the column that is the same model, or kNotATarget.
  std::vector<std::uint32_t> self_columns;
  bool are_one_list = true;
  std::string order;  ///< Of a matrix, in words.

  static SourceNames of(const DistanceSource& source, const Benchmark& benchmark);
};

/// The queries or the targets, in the order that settles ties.
struct LabelledSet {
  Labels labels;                   ///< Without a label file, its models are the names.
  std::vector<std::string> names;  ///< In the first source, if it has any.
  std::vector<std::uint32_t> first_places;
  /// A matrix without names lists this many models, with ours at these places.
  std::size_t unnamed_size = 0;
  std::vector<std::uint32_t> unnamed_places;

  [[nodiscard]] std::size_t size() const { return names.size(); }
  [[nodiscard]] std::vector<std::uint32_t> places_in(const Names& other) const;
};

struct BenchmarkSets {
  BenchmarkSets(const SourceNames& first, const Benchmark& benchmark);

  LabelledSet queries, targets;             ///< Their classes are numbered alike.
  std::vector<std::uint32_t> self_targets;  ///< For each query, its number as a target.
  bool is_one_set;                          ///< The queries are the targets.
  std::size_t unlabelled = 0;
};

std::vector<std::uint32_t> first_numbers(std::size_t count);

}  // namespace shapedex
