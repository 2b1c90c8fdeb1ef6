#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "host/mesh/model_file.h"
#include "host/mesh/worker/process.h"

namespace shapedex {

/// Runs third-party importers in other processes, one for each thread that is importing. Workers
/// are started when first needed, and kept until they fail.
class WorkerPool {
 public:
  explicit WorkerPool(std::filesystem::path program, WorkerLimits limits = {})
      : program_(std::move(program)), limits_(limits) {}

  /// A crash, or a limit passed, is a DataError. A worker that cannot start, or that something else
  /// ends, says nothing about the file, and is a FileError.
  RawMesh import(const ModelFile& file);

 private:
  std::unique_ptr<WorkerProcess> take_idle();
  RawMesh request_import(const WorkerChannel& channel, const ModelFile& file,
                         std::uint64_t& size) const;

  std::filesystem::path program_;
  WorkerLimits limits_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<WorkerProcess>> idle_;
};

}  // namespace shapedex
