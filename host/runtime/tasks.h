// Work that a call hands out to workers, through its TaskRunner.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "host/io/packet.h"
#include "host/runtime/call.h"

namespace shapedex {

/// A worker has a function for each.
enum class TaskKind { kDescribe, kSearch, kRecall, kDistances, kSignatures, kCheck };

/// Tasks of one kind. Their results are taken in the order of the tasks, so nothing depends on
/// which worker was quickest, and only a few for each worker are out at once.
class Tasks {
 public:
  virtual ~Tasks() = default;

  /// It may first wait for earlier tasks, and call their `take`.
  virtual void submit(Packer& input, std::function<void(Unpacker& result)> take) = 0;
  virtual void finish() = 0;

  Progress progress;  ///< Reported while waiting.
};

/// Every task gets the `shared` values.
template <class... Shared>
std::unique_ptr<Tasks> start_tasks(TaskKind kind, Call& call, const Shared&... shared) {
  return call.runner()->start(Packer().put(kind, call.device(), shared...).seal(), call);
}

/// Enough to keep the workers busy, and to make a pool that grows on demand do so.
inline std::size_t ample_tasks(const Call& call) {
  return std::max<std::size_t>(16, 4 * call.runner()->workers());
}

/// What a worker last prepared, for the tasks that follow.
class TaskCache {
 public:
  /// `key` stands for all that `make` depends on, the type included.
  template <class Value>
  std::shared_ptr<const Value> get(std::uint64_t key,
                                   const std::function<std::shared_ptr<Value>()>& make) {
    const std::lock_guard lock(mutex_);
    if (key != key_) value_.reset();  // First, to free its memory.
    key_ = key;
    if (!value_) value_ = make();
    return std::static_pointer_cast<const Value>(value_);
  }

 private:
  std::mutex mutex_;
  std::uint64_t key_ = 0;
  std::shared_ptr<const void> value_;
};

/// What a worker is given.
struct Task {
  Unpacker shared;
  Unpacker input;
  Packer result;
  TaskCache& cache;
};

}  // namespace shapedex
