#include "host/search/matrix_filler.h"

#include <fmt/core.h>

#include <mutex>

#include "host/runtime/workers.h"
#include "host/search/tile_tasks.h"

namespace shapedex {

MatrixFiller::MatrixFiller(ModelList rows, const Columns& columns, Call& call)
    : call_(&call),
      comparison_(rows, columns,
                  is_same_list(rows, columns.models) && !columns.metric().rerank ? 0.5 : 1, call) {}

void MatrixFiller::fill(MatrixStore& store) {
  if (reranks()) reranker_.emplace(comparison_.columns(), false);
  finished_rows_ = store.finished_rows();
  if (finished_rows_ > 0)
    call_->note(
        fmt::format("resuming after row {} of {}", finished_rows_, comparison_.rows().size()));
  const std::size_t width = comparison_.columns().size();
  done_ = finished_rows_ * (is_mirrored() ? 2 * width - finished_rows_ : width);
  try {
    call_->runner() != nullptr ? fill_on_workers(store) : fill_here(store);
  } catch (const Cancelled&) {
    store.mark_finished(finished_rows_);
    throw;
  }
}

void MatrixFiller::fill_here(MatrixStore& store) {
  const std::size_t edge = comparison_.tile_edge(comparison_.tiles_at_once());
  const std::vector<Range> all = bands(edge);
  // Re-ranking holds one band's diffusions. Otherwise the list of tiles is all that grows.
  constexpr std::size_t kBandsAtOnce = 64;
  for (const Range some : pieces({0, all.size()}, reranker_ ? 1 : kBandsAtOnce)) {
    begin_band(all[some.begin]);
    fill_bands(std::span(all).subspan(some.begin, some.size()), edge, store);
  }
}

// Writing a tile can take as long as computing it, so the next ones are computed meanwhile, even if
// they are of the next band.
void MatrixFiller::fill_bands(std::span<const Range> bands, std::size_t width, MatrixStore& store) {
  std::vector<std::pair<std::size_t, Range>> tiles;
  std::vector<std::atomic<std::size_t>> tiles_left(bands.size());
  for (std::size_t band = 0; band < bands.size(); ++band) {
    for (const Range columns : tiles_of(bands[band], width)) {
      tiles.emplace_back(band, columns);
      ++tiles_left[band];
    }
  }
  std::mutex finishing;
  std::size_t next_band = 0;
  share_out(tiles.size(), comparison_.tiles_at_once(), [&](std::size_t i) {
    const auto [band, columns] = tiles[i];
    call_->report(progress());
    put(bands[band], columns, comparison_.distances(bands[band], columns), store);
    if (--tiles_left[band] > 0) return;
    const std::lock_guard lock(finishing);
    for (; next_band < bands.size() && tiles_left[next_band] == 0; ++next_band)
      finish_rows(bands[next_band].end, store);
  });
}

void MatrixFiller::fill_on_workers(MatrixStore& store) {
  RemoteTiles remote(comparison_.rows(), comparison_.columns(), *call_);
  remote.progress() = progress();
  for (const Range band : bands(remote.height())) {
    const std::vector<Range> tiles = tiles_of(band, remote.width());
    for (const Range columns : tiles) {
      const bool is_first = columns == tiles.front();
      const bool is_last = columns == tiles.back();
      remote.submit(band, columns, [&, band, columns, is_first, is_last](std::vector<float> tile) {
        if (is_first) begin_band(band);
        put(band, columns, std::move(tile), store);
        remote.progress() = progress();
        if (is_last) finish_rows(band.end, store);
      });
    }
  }
  remote.finish();
}

std::vector<Range> MatrixFiller::bands(std::size_t height) const {
  return pieces({finished_rows_, comparison_.rows().size()},
                reranker_ ? std::min(height, Reranker::band_rows(*call_)) : height);
}

std::vector<Range> MatrixFiller::tiles_of(Range band, std::size_t width) const {
  std::vector<Range> tiles =
      pieces({is_mirrored() ? band.end : 0, comparison_.columns().size()}, width);
  if (is_mirrored()) tiles.insert(tiles.begin(), band);
  return tiles;
}

Progress MatrixFiller::progress() const {
  return {"pairs", done_, comparison_.rows().size() * comparison_.columns().size()};
}

void MatrixFiller::begin_band(Range band) {
  if (reranker_) diffusions_ = reranker_->diffuse(comparison_.rows(), band, *call_);
}

void MatrixFiller::put(Range band, Range columns, std::vector<float> tile, MatrixStore& store) {
  for (std::size_t row = 0; row < diffusions_.size(); ++row)
    reranker_->graph().apply(diffusions_[row], columns,
                             std::span(tile).subspan(row * columns.size()));
  store.write(band, columns, tile);
  const bool has_mirror = is_mirrored() && columns != band;
  if (has_mirror) store.write(columns, band, transposed(tile, band.size(), columns.size()));
  done_ += tile.size() * (has_mirror ? 2 : 1);
}

void MatrixFiller::finish_rows(std::size_t end, MatrixStore& store) {
  // A mark waits for the disk, and has it write pages that are only partly filled.
  constexpr double kSecondsBetweenMarks = 10;
  finished_rows_ = end;
  store.close(finished_rows_);
  if (since_mark_.seconds() < kSecondsBetweenMarks) return;
  store.mark_finished(finished_rows_);
  since_mark_.lap();
}

}  // namespace shapedex
