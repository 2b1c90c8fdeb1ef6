#include "host/search/tile_tasks.h"

#include <cmath>

#include "host/search/matrix_filler.h"

namespace shapedex {
namespace {

using kernels::Hit;
using HitLists = std::vector<std::vector<Hit>>;

std::size_t ceiling_of(std::size_t count, std::size_t divisor) {
  return std::max<std::size_t>((count + divisor - 1) / divisor, 1);
}

double pair_count(const ModelPairs& pairs) {
  return static_cast<double>(pairs.rows.size()) * static_cast<double>(pairs.columns.size());
}

double core_seconds(const ModelPairs& pairs, double work_share) {
  return MetricTerms(pairs.encoder, pairs.metric).core_seconds(work_share * pair_count(pairs));
}

struct SearchTile {
  std::size_t height, width;
};

// Rows are cut first, because a row that meets all columns prunes best. But a task reads all of its
// columns, which few rows do not repay.
SearchTile search_tile_for(const ModelPairs& pairs, std::size_t k, float radius, bool approximate,
                           const Call& call) {
  constexpr std::size_t kFewRows = 64;
  constexpr std::size_t kManyRows = 4096;
  const std::size_t rows = pairs.rows.size();
  const std::size_t tasks = FanOut::tasks_for(core_seconds(pairs, kPrunedWorkShare), call);
  // Every approximate task builds the graphs anew.
  const std::size_t wanted =
      approximate ? ceiling_of(rows, std::max<std::size_t>(call.cluster()->workers(), 1))
                  : std::clamp(ceiling_of(rows, FanOut::ample_tasks(call)), kFewRows, kManyRows);
  // Within a radius, lists are seldom as long as they may be.
  const std::size_t fitting = std::max<std::size_t>(call.memory() / 8 / (k * sizeof(Hit)),
                                                    std::isfinite(radius) ? kFewRows : 1);
  const std::size_t height = std::min(wanted, fitting);
  const bool needs_whole_rows = approximate || pairs.metric.shortlist;
  const std::size_t strips = needs_whole_rows ? 1 : ceiling_of(tasks, ceiling_of(rows, height));
  return {height, ceiling_of(pairs.columns.size(), strips)};
}

void merge_into(HitLists& lists, const HitLists& more, std::size_t first_column, std::size_t k) {
  lists.resize(more.size());
  for (std::size_t row = 0; row < more.size(); ++row) {
    for (const auto [distance, column] : more[row])
      lists[row].push_back({distance, static_cast<std::uint32_t>(first_column + column)});
    kernels::keep_nearest(lists[row], k);
  }
}

}  // namespace

SearchSummary find_on_cluster(const ModelPairs& pairs, std::size_t k, float radius,
                              bool approximate, const HitSink& sink, Call& call) {
  const std::size_t all_columns = pairs.columns.size();
  const auto [height, width] = search_tile_for(pairs, k, radius, approximate, call);
  FanOut tasks(
      Errand::kSearch, [&](Packer& shared) { ship(pairs, shared.put(k, radius, approximate)); },
      call);
  tasks.progress = {"pairs", 0, pairs.rows.size() * all_columns};
  std::uint64_t refined = 0;
  HitLists band;
  for (const Range rows : pieces({0, pairs.rows.size()}, height)) {
    for (const Range columns : pieces({0, all_columns}, width)) {
      tasks.submit(Packer().put(rows, columns), [&, rows, columns](Unpacker& result) {
        merge_into(band, result.get<HitLists>(), columns.begin, k);
        refined += result.get<std::uint64_t>();
        tasks.progress.done += rows.size() * columns.size();
        if (columns.end < all_columns) return;
        for (std::size_t row = 0; row < rows.size(); ++row) sink(rows.begin + row, band[row]);
        band.clear();
      });
    }
  }
  tasks.finish();
  return {tasks.progress.total, refined};
}

void search_tile(Assignment& assignment, Call& call) {
  std::size_t k = 0;
  float radius = 0;
  bool approximate = false;
  Range rows, columns;
  assignment.shared.read(k, radius, approximate);
  assignment.task.read(rows, columns);
  const ShippedModels models(assignment.shared);
  const ModelPairs tile = models.tile(rows, columns);
  Finder finder(tile.encoder, tile.metric, tile.rows, tile.columns, approximate, call);
  HitLists lists;
  finder.find(tile.rows, k, radius, [&](std::size_t, std::span<const Hit> hits) {
    lists.emplace_back(hits.begin(), hits.end());
  });
  assignment.result.put(lists, finder.summary().refined);
}

// The worker's note is all that comes back.
void note_recall_on_cluster(const ModelPairs& pairs, std::size_t k, float radius, bool skip_first,
                            Call& call) {
  FanOut tasks(
      Errand::kRecall, [&](Packer& shared) { ship(pairs, shared); }, call);
  tasks.progress = {"recall checks", 0, 1};
  tasks.submit(Packer().put(k, radius, skip_first, pairs.rows.size(), pairs.columns.size()),
               [](Unpacker&) {});
  tasks.finish();
}

void measure_recall(Assignment& assignment, Call& call) {
  std::size_t k = 0;
  float radius = 0;
  bool skip_first = false;
  Range rows, columns;
  assignment.task.read(k, radius, skip_first, rows.end, columns.end);
  const ShippedModels models(assignment.shared);
  const ModelPairs all = models.tile(rows, columns);
  Finder(all.encoder, all.metric, all.rows, all.columns, true, call)
      .note_recall(all.rows, k, radius, skip_first);
}

RemoteTiles::RemoteTiles(const ModelPairs& pairs, Call& call)
    : tasks_(
          Errand::kDistances, [&](Packer& shared) { ship(pairs, shared); }, call) {
  constexpr double kLeastEntries = 16 * 16;
  // 16 MiB, of which the sender holds about four copies.
  const double most = std::min(0x1p22, static_cast<double>(call.memory()) / 8 / sizeof(float));
  const double entries = std::clamp(
      pair_count(pairs) / FanOut::tasks_for(core_seconds(pairs, 1), call), kLeastEntries, most);
  // A shortlist is made from a whole row.
  width_ = pairs.metric.shortlist ? std::max<std::size_t>(pairs.columns.size(), 1)
                                  : static_cast<std::size_t>(std::sqrt(entries));
  height_ = std::max<std::size_t>(static_cast<std::size_t>(entries) / width_, 1);
}

void RemoteTiles::submit(Range rows, Range columns, std::function<void(std::vector<float>)> take) {
  tasks_.submit(Packer().put(rows, columns), [take = std::move(take)](Unpacker& result) {
    take(result.get<std::vector<float>>());
  });
}

void compare_tile(Assignment& assignment, Call& call) {
  Range rows, columns;
  assignment.task.read(rows, columns);
  const ShippedModels models(assignment.shared);
  std::vector<float> tile(rows.size() * columns.size());
  MatrixInMemory store(tile.data(), columns.size());
  MatrixFiller(models.tile(rows, columns), call).fill(store);
  assignment.result.put(tile);
}

}  // namespace shapedex
