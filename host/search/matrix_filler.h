// A whole matrix, in tiles. Of a symmetric one, only the lower half is computed.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/runtime/stopwatch.h"
#include "host/search/matrix_store.h"
#include "host/search/reranker.h"

namespace shapedex {

class MatrixFiller {
 public:
  MatrixFiller(ModelList rows, const Columns& columns, Call& call);

  /// Before any re-ranking.
  [[nodiscard]] bool is_symmetric() const { return comparison_.is_symmetric(); }
  /// From the store's finished rows on, here or on workers. Call it once.
  void fill(MatrixStore& store);

 private:
  void fill_here(MatrixStore& store);
  void fill_on_workers(MatrixStore& store);

  [[nodiscard]] bool reranks() const { return comparison_.columns().metric().rerank; }
  [[nodiscard]] bool is_mirrored() const { return is_symmetric() && !reranks(); }
  [[nodiscard]] std::vector<Range> bands(std::size_t height) const;
  [[nodiscard]] std::vector<Range> tiles_of(Range band, std::size_t width) const;
  [[nodiscard]] Progress progress() const;
  void begin_band(Range band);
  void put(Range band, Range columns, std::vector<float> tile, MatrixStore& store);
  void end_band(Range band, MatrixStore& store);

  Call* call_;
  Comparison comparison_;
  std::optional<Reranker> reranker_;
  std::vector<Diffusion> diffusions_;  // Of the band at hand.
  std::size_t finished_rows_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  Stopwatch since_mark_;
};

}  // namespace shapedex
