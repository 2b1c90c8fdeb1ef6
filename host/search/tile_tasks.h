// Searches and matrices on a cluster, a tile of rows and columns to a task.
#pragma once

#include <functional>
#include <span>

#include "host/runtime/tasks.h"
#include "host/search/finder.h"
#include "host/search/shipped_models.h"

namespace shapedex {

/// As `Finder::find` and `Finder::note_recall`.
SearchSummary find_on_cluster(const ModelPairs& pairs, std::size_t k, float radius,
                              bool approximate, const HitSink& sink, Call& call);
void note_recall_on_cluster(const ModelPairs& pairs, std::size_t k, float radius, bool skip_first,
                            Call& call);

/// Plain distances.
class RemoteTiles {
 public:
  RemoteTiles(const ModelPairs& pairs, Call& call);

  /// The size of tile to ask for.
  [[nodiscard]] std::size_t height() const { return height_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Each `take` is called in turn, by a later `submit` or by `finish`.
  void submit(Range rows, Range columns, std::function<void(std::vector<float> tile)> take);
  void finish() { tasks_.finish(); }
  Progress& progress() { return tasks_.progress; }

 private:
  FanOut tasks_;
  std::size_t height_, width_;
};

// The workers' halves.
void search_tile(Assignment& assignment, Call& call);
void measure_recall(Assignment& assignment, Call& call);
void compare_tile(Assignment& assignment, Call& call);

}  // namespace shapedex
