// Which models are queries and targets, and where each source of distances has them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/eval/matrix_names.h"
#include "host/io/sequences.h"
#include "host/labels/labels.h"

namespace shapedex {

inline constexpr std::uint32_t kNotATarget = UINT32_MAX;

/// What a source calls its rows and columns. A matrix in label order has no names.
struct SourceNames : MatrixNames {
  /// For each row, the column that is the same model, or kNotATarget.
  std::vector<std::uint32_t> self_columns;
  bool are_one_list = true;

  static SourceNames of(const DistanceSource& source, const Benchmark& benchmark);
};

/// The queries or the targets, in the order that settles ties.
struct LabelledSet {
  Labels labels;                            ///< Without a label file, its models are the names.
  std::vector<std::string> names;           ///< In the first source, if it has any.
  std::vector<std::uint32_t> first_places;  ///< Their rows or columns there.
  /// A matrix without names follows the label file. It then has this many rows or columns, and
  /// this set's models are at these.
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
  std::size_t unlabelled = 0;               ///< Rows of the first source that are no query.
};

}  // namespace shapedex
