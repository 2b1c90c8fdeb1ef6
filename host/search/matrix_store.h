#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "host/segments/model_list.h"

namespace shapedex {

/// Where a matrix's tiles go.
class MatrixStore {
 public:
  virtual ~MatrixStore() = default;

  /// From several threads at once.
  virtual void write(Range rows, Range columns, std::span<const float> tile) const = 0;
  /// For a store that outlasts an interruption.
  [[nodiscard]] virtual std::uint64_t finished_rows() const { return 0; }
  virtual void mark_finished(std::uint64_t /*rows*/) {}
};

class MatrixInMemory final : public MatrixStore {
 public:
  MatrixInMemory(float* values, std::size_t columns) : values_(values), columns_(columns) {}

  void write(Range rows, Range columns, std::span<const float> tile) const override {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::copy_n(&tile[row * columns.size()], columns.size(),
                  values_ + (rows.begin + row) * columns_ + columns.begin);
    }
  }

 private:
  float* values_;
  std::size_t columns_;
};

}  // namespace shapedex
