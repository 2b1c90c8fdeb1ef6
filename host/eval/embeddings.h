// Distances between the rows of an N x D file.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/eval/matrix_file.h"
#include "shapedex/eval.h"

namespace shapedex {

/// Holds the targets' vectors. A pair's distance does not depend on what else is computed with it,
/// and that of equal vectors is exactly 0. Messages do not name the file.
class Embeddings {
 public:
  /// `targets` are rows of the file, which must outlive this. Calls `on_progress` now and then.
  Embeddings(const MatrixFile& file, Values distance, std::span<const std::uint32_t> targets,
             const std::function<void()>& on_progress);

  /// From these rows of the file to all targets, a query after another. Threads may share it.
  void distances(std::span<const std::uint32_t> queries, std::span<float> out) const;

 private:
  [[nodiscard]] std::vector<float> vector_of(std::uint32_t row) const;

  const MatrixFile* file_;
  bool is_cosine_;
  std::size_t targets_;
  std::vector<float> panels_;  // [panel of targets][dimension][target in the panel]
  int exponent_ = 0;           // Vectors are held divided by 2 to this, to keep squares in range.
};

}  // namespace shapedex
