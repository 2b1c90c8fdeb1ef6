// A whole matrix, in tiles. Of a symmetric one, only the upper half is computed, so that its rows
// are finished in order.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/runtime/stopwatch.h"
#include "host/search/reranker.h"
#include "host/segments/model_list.h"

namespace shapedex {

/// Where a matrix's tiles go.
class MatrixStore {
 public:
  virtual ~MatrixStore() = default;

  /// From several threads at once.
  virtual void write(Range rows, Range columns, std::span<const float> tile) const = 0;
  /// Nothing more will be written to so many rows. From one thread at a time.
  virtual void close(std::uint64_t /*rows*/) {}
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

class MatrixFiller {
 public:
  MatrixFiller(ModelList rows, const Columns& columns, Call& call);

  /// Before any re-ranking.
  [[nodiscard]] bool is_symmetric() const { return comparison_.is_symmetric(); }
  /// From the store's finished rows on, here or on workers. Call it once.
  void fill(MatrixStore& store);

 private:
  void fill_here(MatrixStore& store);
  void fill_bands(std::span<const Range> bands, std::size_t width, MatrixStore& store);
  void fill_on_workers(MatrixStore& store);

  [[nodiscard]] bool reranks() const { return comparison_.columns().metric().rerank; }
  [[nodiscard]] bool is_mirrored() const { return is_symmetric() && !reranks(); }
  [[nodiscard]] std::vector<Range> bands(std::size_t height) const;
  [[nodiscard]] std::vector<Range> tiles_of(Range band, std::size_t width) const;
  [[nodiscard]] Progress progress() const;
  void begin_band(Range band);
  void put(Range band, Range columns, std::vector<float> tile, MatrixStore& store);
  void finish_rows(std::size_t end, MatrixStore& store);

  Call* call_;
  Comparison comparison_;
  std::optional<Reranker> reranker_;
  std::vector<Diffusion> diffusions_;  // Of the band at hand.
  std::size_t finished_rows_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  Stopwatch since_mark_;
};

}  // namespace shapedex
