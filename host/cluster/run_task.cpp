// The side of a cluster job that runs on a worker.
#include <limits>
#include <vector>

#include "host/cluster/shards.h"
#include "host/cluster/tiles.h"
#include "host/duplicates/checker.h"

namespace shapedex {
namespace {

void do_errand(Errand errand, Assignment& assignment, Job& job) {
  // A worker starts its GPU once, so even a short task repays it.
  job.backend(std::numeric_limits<double>::infinity());
  switch (errand) {
    case Errand::kDescribe:
      return describe_shard(assignment, job);
    case Errand::kSearch:
      return search_tile(assignment, job);
    case Errand::kRecall:
      return measure_recall(assignment, job);
    case Errand::kDistances:
      return compare_tile(assignment, job);
    case Errand::kGauge:
      return duplicates::gauge_shard(assignment, job);
    case Errand::kCheck:
      return duplicates::check_tile(assignment, job);
  }
}

}  // namespace

std::string run_task(std::string_view shared, std::string_view task, const Options& options) {
  Assignment assignment{Unpacker(shared), Unpacker(task), {}};
  const auto errand = assignment.shared.get<Errand>();
  std::vector<std::string> notes;
  Options own = options;
  own.device = assignment.shared.get<Device>();
  own.note = [&](std::string_view text) { notes.emplace_back(text); };
  own.cluster = nullptr;
  run_job(own, [&](Job& job) { do_errand(errand, assignment, job); });
  return Packer().put(notes, assignment.result.seal()).seal();
}

}  // namespace shapedex
