#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/search/comparison.h"
#include "host/search/matrix_filler.h"
#include "host/search/matrix_format.h"

namespace shapedex {

/// A matrix file under construction, beside its target. A trailer names the work and counts its
/// finished rows, so that the same call can take it up again.
class PartialMatrix final : public MatrixStore {
 public:
  /// Throws a FileError at once if the disk cannot hold the result, and a UsageError if it or its
  /// names would replace someone else's file.
  PartialMatrix(fs::path target, std::uint64_t rows, std::uint64_t columns,
                std::uint64_t work_hash);

  [[nodiscard]] std::uint64_t finished_rows() const override { return trailer_.finished_rows; }
  void write(Range rows, Range columns, std::span<const float> tile) const override;
  /// Starts writing them to the disk.
  void close(std::uint64_t rows) override;
  /// Returns once all that was written is on the disk.
  void mark_finished(std::uint64_t rows) override;

  /// Puts the matrix and its names in place.
  void publish(std::span<const std::string> row_names, std::span<const std::string> column_names,
               const std::optional<std::vector<std::string>>& own_columns);

 private:
  struct Trailer {
    std::uint64_t work_hash;
    std::uint64_t finished_rows;
  };

  [[nodiscard]] std::uint64_t offset_of(std::uint64_t row, std::uint64_t column) const {
    return header_.size() + (row * columns_ + column) * sizeof(float);
  }
  void require_space();
  void write_trailer() const;
  void write_text(OutputFile& out) const;

  fs::path target_;
  MatrixFormat format_;
  std::uint64_t rows_;
  std::uint64_t columns_;
  std::string header_;
  File file_;
  Trailer trailer_{};
  std::atomic<std::uint64_t> closed_rows_ = 0;
  std::future<void> write_back_;  // Ends before the file closes.
};

}  // namespace shapedex
