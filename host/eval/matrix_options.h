// What the command, jobs and Python are told about the matrix files of one call.
#pragma once

#include <span>
#include <vector>

#include "shapedex/eval.h"

namespace shapedex {

/// Each list is empty, has an item for each matrix in their order, or has one item that they share.
struct MatrixOptions {
  std::vector<Values> values;
  /// A shared list of names is not for the matrices that have their own beside them.
  std::vector<std::filesystem::path> rows, columns;
  bool label_order = false;

  /// Passes over the sources that are no matrix. Throws a UsageError if a list does not fit.
  void apply(std::span<DistanceSource> sources, const Benchmark& benchmark) const;
};

}  // namespace shapedex
