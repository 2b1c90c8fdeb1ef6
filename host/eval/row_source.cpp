#include "host/eval/row_source.h"

#include <atomic>
#include <map>
#include <mutex>

#include "host/search/reranker.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace {

class IndexRows final : public RowSource {
 public:
  IndexRows(const DistanceSource& source, Placement placement, Call& call)
      : RowSource(std::move(placement), call),
        queries_(&source.index->snapshot()),
        targets_(source.against ? &source.against->snapshot() : queries_),
        row_slots_(slots_at(queries_->models(), placement_.rows)),
        column_slots_(slots_at(targets_->models(), placement_.columns)),
        columns_{targets_->segments, column_slots_},
        // One list for both lets the back end use the symmetry.
        rows_(queries_ == targets_ && placement_.rows == placement_.columns
                  ? columns_
                  : ModelList{queries_->segments, row_slots_}),
        comparison_(rows_, Columns(*queries_->encoder, source.metric, columns_, call), 1, call),
        tiles_(pieces({0, columns_.size()}, comparison_.tile_edge(comparison_.hints().calls))) {
    if (source.metric.rerank) reranker_.emplace(comparison_.columns(), false);
  }

  [[nodiscard]] std::size_t band_rows() const override {
    return std::min(comparison_.tile_edge(comparison_.hints().calls),
                    reranker_ ? Reranker::band_rows(*call_) : SIZE_MAX);
  }

  void load(Range rows) override {
    band_.assign(tiles_.size(), {});
    first_row_ = rows.begin;
    std::atomic<std::uint64_t> done = rows.begin * columns_.size();
    comparison_.overlap(tiles_.size(), [&](std::size_t i) {
      band_[i] = tile(rows, tiles_[i]);
      call_->report({"pairs", done += band_[i].size(), rows_.size() * columns_.size()});
    });
  }

  [[nodiscard]] std::vector<float> row(std::size_t row) const override {
    std::vector<float> whole(columns_.size());
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
      std::copy_n(&band_[i][(row - first_row_) * tiles_[i].size()], tiles_[i].size(),
                  &whole[tiles_[i].begin]);
    }
    return whole;
  }

  std::vector<Diffusion> diffuse(Range rows) override {
    return placement_.are_all_targets() ? RowSource::diffuse(rows)
                                        : reranker_->diffuse(rows_, rows, *call_);
  }
  const NeighborGraph& graph() override { return reranker_->graph(); }

 private:
  // A symmetric matrix's tiles are kept for the band of their mirror images, while there is room.
  std::vector<float> tile(Range rows, Range columns) {
    std::unique_lock lock(mirrored_mutex_);
    if (auto kept = mirrored_.extract({rows.begin, rows.end, columns.begin})) {
      kept_bytes_ -= kept.mapped().size() * sizeof(float);
      return std::move(kept.mapped());
    }
    const std::uint64_t bytes = rows.size() * columns.size() * sizeof(float);
    const bool is_kept = comparison_.is_symmetric() && columns.begin >= rows.end &&
                         std::ranges::count(tiles_, rows) > 0 &&
                         kept_bytes_ + bytes <= call_->memory() / 8;
    kept_bytes_ += is_kept ? bytes : 0;
    lock.unlock();
    std::vector<float> values = comparison_.distances(rows, columns);
    if (is_kept) {
      std::vector<float> mirror = transposed(values, rows.size(), columns.size());
      lock.lock();
      mirrored_[{columns.begin, columns.end, rows.begin}] = std::move(mirror);
    }
    return values;
  }

  const Snapshot* queries_;
  const Snapshot* targets_;
  std::vector<Slot> row_slots_, column_slots_;
  ModelList columns_, rows_;
  Comparison comparison_;
  std::vector<Range> tiles_;
  std::optional<Reranker> reranker_;
  std::vector<std::vector<float>> band_;  // Tile by tile.
  std::size_t first_row_ = 0;
  std::mutex mirrored_mutex_;
  std::map<std::array<std::size_t, 3>, std::vector<float>> mirrored_;  // By rows and first column.
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace

// For rows that are all among the targets. Runs of consecutive models go together, since the graph
// shares a run out among the threads.
std::vector<Diffusion> RowSource::diffuse(Range rows) {
  const std::span<const std::uint32_t> self_columns = placement_.self_columns;
  std::vector<Diffusion> all;
  for (std::size_t begin = rows.begin, end = begin; begin < rows.end; begin = end) {
    while (end < rows.end && self_columns[end] == self_columns[begin] + (end - begin)) ++end;
    for (Diffusion& one :
         graph().diffuse_from_models({self_columns[begin], self_columns[end - 1] + 1U}, *call_))
      all.push_back(std::move(one));
  }
  return all;
}

std::unique_ptr<RowSource> open_index_rows(const DistanceSource& source, Placement placement,
                                           Call& call) {
  if (source.against) require_same_recipe(*source.index, *source.against);
  return std::make_unique<IndexRows>(source, std::move(placement), call);
}

}  // namespace shapedex
