// The side of a cluster job that hands out tasks.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "host/io/packet.h"
#include "host/runtime/call.h"
#include "shapedex/cluster.h"

namespace shapedex {

/// What a worker is to do with a task. `run_task` has a function for each.
enum class Errand { kDescribe, kSearch, kRecall, kDistances, kSignatures, kCheck };

/// What a worker is given.
struct Assignment {
  Unpacker shared;
  Unpacker task;
  Packer result;
};

/// Tasks of one errand. Their results are taken in the order of the tasks, so nothing depends on
/// which worker was quickest, and only a few for each worker are out at once.
class FanOut {
 public:
  FanOut(Errand errand, const std::function<void(Packer&)>& pack_shared, Call& call);

  /// Enough to keep the call's cluster busy, and to make one that grows on demand do so.
  static std::size_t ample_tasks(const Call& call);
  /// How many to cut this much work into, so that losing a worker loses little.
  static std::size_t tasks_for(double core_seconds, const Call& call);

  /// It may first wait for earlier tasks, and call their `take`.
  void submit(Packer& task, std::function<void(Unpacker& result)> take);
  void finish();

  Progress progress;  ///< Reported while waiting.

 private:
  void take_oldest();

  Call* call_;
  std::unique_ptr<TaskQueue> queue_;
  std::deque<std::function<void(Unpacker&)>> takers_;
  std::set<std::string> notes_;
};

}  // namespace shapedex
