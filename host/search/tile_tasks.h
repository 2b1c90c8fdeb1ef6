// Searches and matrices as tasks for workers, a tile of rows and columns to each. Descriptors stay
// where they are: a worker maps the same segment files.
#pragma once

#include "host/runtime/tasks.h"
#include "host/search/finder.h"

namespace shapedex {

/// Whether a worker could map them.
bool is_on_disk(const ModelList& models);

struct TileSearch {
  std::size_t k;
  float radius;
  Probing probing;
};

/// As `Finder::find` and `Finder::measure`.
SearchSummary find_on_workers(ModelList rows, const Columns& columns, const TileSearch& nearest,
                              const HitSink& sink, Call& call);
Probing measure_on_workers(ModelList rows, const Columns& columns, const RecallGoal& goal,
                           Call& call);

/// Plain distances.
class RemoteTiles {
 public:
  RemoteTiles(ModelList rows, const Columns& columns, Call& call);

  /// The size of tile to ask for.
  [[nodiscard]] std::size_t height() const { return height_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Each `take` is called in turn, by a later `submit` or by `finish`.
  void submit(Range rows, Range columns, std::function<void(std::vector<float> tile)> take);
  void finish() { tasks_->finish(); }
  Progress& progress() { return tasks_->progress; }

 private:
  std::unique_ptr<Tasks> tasks_;
  std::size_t height_, width_;
};

// The workers' halves.
void search_tile(Task& task, Call& call);
void measure_recall(Task& task, Call& call);
void compare_tile(Task& task, Call& call);

}  // namespace shapedex
