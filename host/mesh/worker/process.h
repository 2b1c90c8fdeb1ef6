#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string_view>

#include "host/mesh/worker/channel.h"

namespace shapedex {

inline constexpr std::string_view kWorkerProgram = "shapedex-worker";

/// A program that shapedex starts: beside the executable or shared library that holds this code, or
/// in ../libexec from there. As part of another CMake project, also where it was built.
/// SHAPEDEX_WORKER gives the usual worker's path, and the first folder to try for any other. Throws
/// a FileError.
std::filesystem::path find_worker_program(std::string_view name = kWorkerProgram);

/// A running worker. It has a process group of its own, out of reach of a terminal's Ctrl-C.
class WorkerProcess {
 public:
  /// Returns once it has said hello. Throws a FileError.
  explicit WorkerProcess(const std::filesystem::path& program);
  WorkerProcess(const WorkerProcess&) = delete;
  ~WorkerProcess() { end(); }

  [[nodiscard]] const WorkerChannel& channel() const { return *channel_; }
  /// False in a forked copy of the process that started it.
  [[nodiscard]] bool is_ours() const;
  /// Waits for a worker that has hung up. Returns the signal that ended it, or 0 if none is known.
  int wait();

 private:
  void end();

  std::optional<WorkerChannel> channel_;
  pid_t id_ = 0;
  pid_t parent_;
};

}  // namespace shapedex
