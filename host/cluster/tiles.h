// Searches and matrices on a cluster, a tile of rows and columns to a task.
#pragma once

#include <functional>
#include <span>

#include "host/cluster/fan_out.h"
#include "host/cluster/shipped_models.h"
#include "host/search/finder.h"

namespace shapedex {

/// As `Finder::find` and `Finder::note_recall`.
SearchSummary find_on_cluster(const ModelPairs& pairs, std::size_t k, float radius,
                              bool approximate, const HitSink& sink, Job& job);
void note_recall_on_cluster(const ModelPairs& pairs, std::size_t k, float radius, bool skip_first,
                            Job& job);

/// Plain distances.
class RemoteTiles {
 public:
  RemoteTiles(const ModelPairs& pairs, Job& job);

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
void search_tile(Assignment& assignment, Job& job);
void measure_recall(Assignment& assignment, Job& job);
void compare_tile(Assignment& assignment, Job& job);

}  // namespace shapedex
