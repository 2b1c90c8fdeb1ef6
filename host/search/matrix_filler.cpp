#include "host/search/matrix_filler.h"

#include <fmt/core.h>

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
  done_ = finished_rows_ * (is_mirrored() ? finished_rows_ : comparison_.columns().size());
  try {
    call_->runner() != nullptr ? fill_on_workers(store) : fill_here(store);
  } catch (const Cancelled&) {
    store.mark_finished(finished_rows_);
    throw;
  }
}

void MatrixFiller::fill_here(MatrixStore& store) {
  // Writing a tile can take as long as computing it, so the next ones are computed meanwhile.
  const std::size_t at_once =
      std::max<std::size_t>(comparison_.hints().calls, std::min(call_->threads(), 4U));
  const std::size_t edge = comparison_.tile_edge(at_once);
  for (const Range band : bands(edge)) {
    begin_band(band);
    const std::vector<Range> tiles = tiles_of(band, edge);
    share_out(tiles.size(), at_once, [&](std::size_t i) {
      call_->report(progress());
      put(band, tiles[i], comparison_.distances(band, tiles[i]), store);
    });
    end_band(band, store);
  }
}

void MatrixFiller::fill_on_workers(MatrixStore& store) {
  RemoteTiles remote(comparison_.rows(), comparison_.columns(), *call_);
  remote.progress() = progress();
  for (const Range band : bands(remote.height())) {
    const std::vector<Range> tiles = tiles_of(band, remote.width());
    for (const Range columns : tiles) {
      const bool is_last = columns == tiles.back();
      remote.submit(band, columns, [&, band, columns, is_last](std::vector<float> tile) {
        if (columns.begin == 0) begin_band(band);
        put(band, columns, std::move(tile), store);
        remote.progress() = progress();
        if (is_last) end_band(band, store);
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
      pieces({0, is_mirrored() ? band.begin : comparison_.columns().size()}, width);
  if (is_mirrored()) tiles.push_back(band);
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

void MatrixFiller::end_band(Range band, MatrixStore& store) {
  // A mark waits for the disk, and has it write pages that are only partly filled.
  constexpr double kSecondsBetweenMarks = 10;
  finished_rows_ = band.end;
  if (since_mark_.seconds() < kSecondsBetweenMarks) return;
  store.mark_finished(finished_rows_);
  since_mark_.lap();
}

}  // namespace shapedex
