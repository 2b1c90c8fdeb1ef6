// The side of a cluster job that runs on a worker.
#include <limits>
#include <vector>

#include "host/duplicates/parallel_verifier.h"
#include "host/ingest/shards.h"
#include "host/search/tile_tasks.h"

namespace shapedex {
namespace {

void do_errand(Errand errand, Assignment& assignment, Call& call) {
  // A worker starts its GPU once, so even a short task repays it.
  call.backend(std::numeric_limits<double>::infinity());
  switch (errand) {
    case Errand::kDescribe:
      return describe_shard(assignment, call);
    case Errand::kSearch:
      return search_tile(assignment, call);
    case Errand::kRecall:
      return measure_recall(assignment, call);
    case Errand::kDistances:
      return compare_tile(assignment, call);
    case Errand::kSignatures:
      return duplicates::compute_signatures(assignment, call);
    case Errand::kCheck:
      return duplicates::check_tile(assignment, call);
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
  run_call(own, [&](Call& call) { do_errand(errand, assignment, call); });
  return Packer().put(notes, assignment.result.seal()).seal();
}

}  // namespace shapedex
