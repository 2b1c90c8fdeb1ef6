#include "host/search/tile_tasks.h"

#include <fmt/core.h>

#include <cmath>

#include "host/search/matrix_filler.h"
#include "host/search/shortlist.h"

namespace shapedex {
namespace {

using HitLists = std::vector<std::vector<kernels::Hit>>;

struct SentList {
  std::vector<SegmentOrigin> segments;
  std::vector<Slot> slots;
};

struct SentColumns {
  std::string recipe;
  Metric metric;
  SentList models;
};

SentList sent(const ModelList& models) {
  SentList list{{}, {models.slots.begin(), models.slots.end()}};
  for (const Segment& segment : models.segments) list.segments.push_back(*segment.origin());
  return list;
}

// Re-ranking is left to the sender, and a shortlist keeps its size whatever rows a worker takes.
std::unique_ptr<Tasks> start_tiles(TaskKind kind, const ModelList& rows, const Columns& columns,
                                   Call& call) {
  Metric metric = columns.metric();
  metric.rerank = false;
  if (metric.shortlist) {
    metric.shortlist->models = shortlist_size(*metric.shortlist, rows, columns.models);
    metric.shortlist->share = 0;
  }
  // Under a shortlist, being the columns would give the rows their further place twice.
  const bool has_own_rows = metric.shortlist || !is_same_list(rows, columns.models);
  return start_tasks(kind, call,
                     SentColumns{columns.encoder->recipe().toml(), metric, sent(columns.models)},
                     has_own_rows ? std::optional(sent(rows)) : std::nullopt);
}

struct ReceivedList {
  ReceivedList(SentList list, const Encoder& encoder) : slots(std::move(list.slots)) {
    for (const auto& [index, info, written] : list.segments) {
      std::error_code error;
      if (fs::last_write_time(segment_path(index, info.id), error) != written) {
        throw FileError(
            fmt::format("a worker cannot see {}, or it has been rewritten since it was opened",
                        index.string()));
      }
      segments.emplace_back(index, info, encoder.stored_fields());
    }
  }

  [[nodiscard]] ModelList models() const { return {segments, slots}; }

  std::vector<Segment> segments;
  std::vector<Slot> slots;
};

// What a worker keeps from one task to the next.
struct ReceivedColumns {
  ReceivedColumns(SentColumns given, const Call& call)
      : encoder(Recipe::parse(given.recipe, "a task")),
        list(std::move(given.models), encoder),
        columns(encoder, given.metric, list.models(), call) {}

  Encoder encoder;
  ReceivedList list;
  Columns columns;
  Lazy<Finder> whole{};
};

// The models of a task, whose input starts with its ranges of rows and columns.
class ReceivedTile {
 public:
  ReceivedTile(Task& task, Call& call) : call_(&call) {
    auto given = task.shared.get<SentColumns>();
    kept_ = task.cache.get<ReceivedColumns>(Packer().put(given).hash(), [&] {
      return std::make_shared<ReceivedColumns>(std::move(given), call);
    });
    if (auto rows = task.shared.get<std::optional<SentList>>())
      own_rows_.emplace(std::move(*rows), kept_->encoder);
    task.input.read(rows_, columns_);
    turn_ = kept_->columns.pages->take_turn(call);
  }

  [[nodiscard]] ModelList rows() const {
    return part_of(own_rows_ ? own_rows_->models() : kept_->columns.models, rows_);
  }
  [[nodiscard]] Columns columns() const { return kept_->columns.part(columns_); }
  /// An approximate tile has all of the columns.
  [[nodiscard]] const Finder& whole() const {
    return kept_->whole.get(*call_, [&] { return Finder(kept_->columns); });
  }

 private:
  Call* call_;
  std::shared_ptr<const ReceivedColumns> kept_;
  std::optional<ReceivedList> own_rows_;  // None if they are the columns.
  Range rows_, columns_;
  std::unique_lock<std::recursive_timed_mutex> turn_;
};

std::size_t ceiling_of(std::size_t count, std::size_t divisor) {
  return std::max<std::size_t>((count + divisor - 1) / divisor, 1);
}

// How many to cut this much work into, so that losing a worker loses little.
std::size_t tasks_for(double core_seconds, const Call& call) {
  constexpr double kMostCoreSeconds = 300;
  return std::max(ample_tasks(call), static_cast<std::size_t>(core_seconds / kMostCoreSeconds));
}

struct TileSize {
  std::size_t height, width;
};

// Rows are cut first, because a row that meets all columns prunes best. But a task reads all of its
// columns, which few rows do not repay.
TileSize search_tile_size(std::size_t rows, const Columns& columns, const TileSearch& nearest,
                          const Call& call) {
  constexpr std::size_t kFewRows = 64;
  constexpr std::size_t kManyRows = 4096;
  const std::size_t wanted = std::clamp(ceiling_of(rows, ample_tasks(call)), kFewRows, kManyRows);
  // Within a radius, lists are seldom as long as they may be.
  const std::size_t fitting =
      std::max<std::size_t>(call.memory() / 8 / (nearest.k * sizeof(kernels::Hit)),
                            std::isfinite(nearest.radius) ? kFewRows : 1);
  // Each mutual task meets all columns with all pivots, as does any on a worker that keeps nothing.
  const bool is_exact = nearest.probing.is_exact();
  const std::size_t height = std::min(
      is_exact ? wanted : ceiling_of(rows, std::max<std::size_t>(call.runner()->workers(), 1)),
      fitting);
  if (!is_exact || columns.metric().shortlist) return {height, columns.size()};
  const std::size_t tasks =
      tasks_for(columns.core_seconds(kPrunedWorkShare * static_cast<double>(rows)), call);
  return {height, ceiling_of(columns.size(), ceiling_of(tasks, ceiling_of(rows, height)))};
}

}  // namespace

bool is_on_disk(const ModelList& models) {
  return std::ranges::all_of(models.segments, [](const Segment& s) { return !!s.origin(); });
}

SearchSummary find_on_workers(ModelList rows, const Columns& columns, const TileSearch& nearest,
                              const HitSink& sink, Call& call) {
  const auto [height, width] = search_tile_size(rows.size(), columns, nearest, call);
  const auto tasks = start_tiles(TaskKind::kSearch, rows, columns, call);
  tasks->progress = {"pairs", 0, rows.size() * columns.size()};
  std::uint64_t refined = 0;
  HitLists lists;
  for (const Range band : pieces({0, rows.size()}, height)) {
    for (const Range strip : pieces({0, columns.size()}, width)) {
      tasks->submit(Packer().put(band, strip, nearest), [&, band, strip](Unpacker& result) {
        lists.resize(band.size());
        merge_hits(lists, {result.get<HitLists>()}, strip.begin, nearest.k);
        refined += result.get<std::uint64_t>();
        tasks->progress.done += band.size() * strip.size();
        if (strip.end < columns.size()) return;
        for (std::size_t row = 0; row < band.size(); ++row) sink(band.begin + row, lists[row]);
        lists.clear();
      });
    }
  }
  tasks->finish();
  return {tasks->progress.total, refined};
}

void search_tile(Task& task, Call& call) {
  const ReceivedTile tile(task, call);
  const auto [k, radius, probing] = task.input.get<TileSearch>();
  const Finder part(tile.columns());
  HitLists lists;
  (probing.is_exact() ? part : tile.whole())
      .find(tile.rows(), k, radius, collect_into(lists), call, probing);
  task.result.put(lists, call.searched.refined);
}

Probing measure_on_workers(ModelList rows, const Columns& columns, const RecallGoal& goal,
                           Call& call) {
  const auto tasks = start_tiles(TaskKind::kRecall, rows, columns, call);
  tasks->progress = {"recall checks", 0, 1};
  Probing probing;
  tasks->submit(Packer().put(Range{0, rows.size()}, Range{0, columns.size()}, goal),
                [&](Unpacker& result) { result.read(probing); });
  tasks->finish();
  return probing;
}

void measure_recall(Task& task, Call& call) {
  const ReceivedTile tile(task, call);
  task.result.put(tile.whole().measure(tile.rows(), task.input.get<RecallGoal>(), call));
}

RemoteTiles::RemoteTiles(ModelList rows, const Columns& columns, Call& call)
    : tasks_(start_tiles(TaskKind::kDistances, rows, columns, call)) {
  constexpr double kLeastEntries = 16 * 16;
  // 16 MiB, of which the sender holds about four copies.
  const double most = std::min(0x1p22, static_cast<double>(call.memory()) / 8 / sizeof(float));
  const auto height = static_cast<double>(rows.size());
  const double entries = std::clamp(
      height * columns.size() / tasks_for(columns.core_seconds(height), call), kLeastEntries, most);
  // A shortlist is made from a whole row.
  width_ = columns.metric().shortlist ? std::max<std::size_t>(columns.size(), 1)
                                      : static_cast<std::size_t>(std::sqrt(entries));
  height_ = std::max<std::size_t>(static_cast<std::size_t>(entries) / width_, 1);
}

void RemoteTiles::submit(Range rows, Range columns, std::function<void(std::vector<float>)> take) {
  tasks_->submit(Packer().put(rows, columns), [take = std::move(take)](Unpacker& result) {
    take(result.get<std::vector<float>>());
  });
}

void compare_tile(Task& task, Call& call) {
  const ReceivedTile tile(task, call);
  std::vector<float> values(tile.rows().size() * tile.columns().size());
  MatrixInMemory store(values.data(), tile.columns().size());
  MatrixFiller(tile.rows(), tile.columns(), call).fill(store);
  task.result.put(values);
}

}  // namespace shapedex
