// The pipeline with workers. One walk decides here which files to read; workers read and parse
// shards of them, and send back a product of each mesh.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/descriptor/encoder.h"
#include "host/ingest/pipeline.h"
#include "host/runtime/tasks.h"

namespace shapedex {

/// What stands in for a visitor's `should_process` and `process`.
struct RemoteStage {
  TaskKind kind;
  std::string settings;  ///< The first thing that a worker's half finds in the shared data.
  /// Gets an item without its mesh. Returns whether its triangles count as processed.
  std::function<bool(const Item& item, std::string product)> take;
};

/// As `run_pipeline`. The visitor is called from one thread.
PipelineSummary run_pipeline_on_workers(const Selection& selection, FileVisitor& visitor,
                                        const RemoteStage& stage, Call& call);

/// One for each item.
using ProductMaker = std::function<std::vector<std::string>(std::span<Item>, kernels::Backend&)>;

/// What a FileVisitor says of its work.
struct ShardWork {
  const Recipe* recipe = nullptr;  ///< If it describes meshes.
  bool wants_parts = false;
};

/// The worker's half, once it has taken the settings.
void read_shard(Task& task, const ProductMaker& make, Call& call, const ShardWork& work = {});

/// The settings pack a recipe and whether to take parts, and each product a StoredShape.
void describe_shard(Task& task, Call& call);

}  // namespace shapedex
