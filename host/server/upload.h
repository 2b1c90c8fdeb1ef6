// Uploads are parsed in other processes, from memory, and can refer to no file.
#pragma once

#include "host/mesh/worker/pool.h"
#include "host/server/settings.h"
#include "host/server/work_queue.h"

namespace shapedex::server {

class UploadParser {
 public:
  UploadParser(unsigned threads, const Limits& limits);

  /// The name's ending picks the reader. Throws a DataError for a file that cannot be read.
  Mesh parse(const std::string& name, Body body, const Deadline& deadline);

 private:
  WorkerPool workers_;
  TaskQueue queue_;
};

}  // namespace shapedex::server
