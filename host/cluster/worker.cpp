// The side of a cluster that runs on a worker.
#include <limits>
#include <vector>

#include "host/duplicates/parallel_verifier.h"
#include "host/ingest/shards.h"
#include "host/search/tile_tasks.h"
#include "shapedex/cluster.h"

namespace shapedex {
namespace {

void do_task(TaskKind kind, Task& task, Call& call) {
  // A worker starts its GPU once, so even a short task repays it.
  call.backend(std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity());
  switch (kind) {
    case TaskKind::kDescribe:
      return describe_shard(task, call);
    case TaskKind::kSearch:
      return search_tile(task, call);
    case TaskKind::kRecall:
      return measure_recall(task, call);
    case TaskKind::kDistances:
      return compare_tile(task, call);
    case TaskKind::kSignatures:
      return duplicates::compute_signatures(task, call);
    case TaskKind::kCheck:
      return duplicates::check_tile(task, call);
  }
}

}  // namespace

Worker::Worker(Engine engine) : engine_(std::move(engine)), cache_(std::make_shared<TaskCache>()) {}

std::string Worker::run(std::string_view shared, std::string_view task,
                        const Options& options) const {
  Task given{Unpacker(shared), Unpacker(task), {}, *cache_};
  const auto kind = given.shared.get<TaskKind>();
  std::vector<std::string> notes;
  run_call({.device = given.shared.get<Device>(),
            .progress = options.progress,
            .note = [&](std::string_view text) { notes.emplace_back(text); },
            .engine = &engine_},
           [&](Call& call) { do_task(kind, given, call); });
  return Packer().put(notes, given.result.seal()).seal();
}

std::string run_task(std::string_view shared, std::string_view task, const Options& options) {
  return Worker(engine_of(options)).run(shared, task, options);
}

}  // namespace shapedex
