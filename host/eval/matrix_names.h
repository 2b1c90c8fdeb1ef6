// Which model each row and column of a matrix file is. The order is never guessed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/io/file.h"
#include "shapedex/eval.h"

namespace shapedex {

using Names = std::optional<std::vector<std::string>>;

/// Without rows, the matrix is in the order of the label files.
struct MatrixNames {
  Names rows, columns;
  Names self_names;   ///< For each row, the name of the column that is the same file.
  std::string order;  ///< Where the rows' and columns' order came from, in words.

  /// Throws a UsageError if nothing says what the order is.
  static MatrixNames of(const DistanceSource& source, const Benchmark& benchmark);
};

/// Every file beside a matrix that may hold its names.
std::vector<fs::path> name_files_of(const fs::path& matrix);
bool has_names_beside(const fs::path& matrix);
/// Whether it is a .matrix file with .cla files, whose order Princeton's tools take it to have.
bool follows_princeton(const fs::path& matrix, const Benchmark& benchmark);

/// Such a source's rows come with their sign turned, as distances.
inline bool holds_similarities(const DistanceSource& source) {
  return !source.index && (source.values == Values::kSimilarities ||
                           (source.values == Values::kUnstated && source.weight < 0));
}

inline bool holds_embeddings(const DistanceSource& source) {
  return source.values == Values::kCosine || source.values == Values::kEuclidean;
}

}  // namespace shapedex
