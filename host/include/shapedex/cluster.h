// Work on many machines. The library cuts a job into tasks and merges their results; whoever
// implements Cluster carries them, as the Python package does with Dask.
//
// With `Options::cluster`, indexing fans out by shards of files, and searches, matrices and
// duplicates by tiles. Workers need the same release, and must see the meshes and the index at the
// same paths. They only read: no task writes a file or opens a catalogue, so any may run twice.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "shapedex/engine.h"
#include "shapedex/error.h"

namespace shapedex {

/// A cluster cannot be reached, or has given up on a task.
class ClusterError : public Error {
  using Error::Error;
};

/// Tasks that share some data. Destroying it abandons those that are left.
class TaskQueue {
 public:
  virtual ~TaskQueue() = default;

  /// Has a worker call `Worker::run` with the shared data and this task. It does not wait.
  virtual void push(std::string task) = 0;
  /// Takes the result of the oldest task, or returns none after about a tenth of a second. Throws
  /// what that task threw.
  virtual std::optional<std::string> pop() = 0;
};

/// Implement `workers` and `open`. Calls come from any thread, one at a time. Several queues may be
/// open at once.
class Cluster : public TaskRunner {
 public:
  virtual std::unique_ptr<TaskQueue> open(std::string shared) = 0;

 private:
  std::unique_ptr<Tasks> start(std::string shared, Call& call) final;
};

/// Takes an address with "://", or else a path.
using ClusterConnector = std::function<std::unique_ptr<Cluster>(const std::string& scheduler)>;

class TaskCache;

/// Runs tasks, from any number of threads. It keeps its engine, and what it prepared for the index
/// that it searched last. Copies share those.
class Worker {
 public:
  explicit Worker(Engine engine = Engine());

  [[nodiscard]] const Engine& engine() const { return engine_; }

  /// Of the options it takes the progress callback. Throws a UsageError for bytes that this release
  /// did not make.
  [[nodiscard]] std::string run(std::string_view shared, std::string_view task,
                                const Options& options = {}) const;

 private:
  Engine engine_;
  std::shared_ptr<TaskCache> cache_;
};

/// One task on a worker of its own, with the options' threads, memory and GPU's number.
std::string run_task(std::string_view shared, std::string_view task, const Options& options = {});

}  // namespace shapedex
