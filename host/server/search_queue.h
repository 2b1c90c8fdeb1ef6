// Searches that arrive while one runs are made together, in one pass over the index.
#pragma once

#include "host/server/served_index.h"
#include "host/server/work_queue.h"

namespace shapedex::server {

class SearchQueue {
 public:
  explicit SearchQueue(std::size_t length);

  /// Only searches with the same `options`, the text that `nearest` was made from, join up.
  std::vector<Neighbor> search(SharedIndex index, Mesh mesh, Nearest nearest, std::string options,
                               const Deadline& deadline);

  /// So far. Their ratio is the mean size of a batch.
  [[nodiscard]] std::uint64_t searches() const { return searches_; }
  [[nodiscard]] std::uint64_t batches() const { return batches_; }

 private:
  struct Query {
    SharedIndex index;
    Mesh mesh;
    Nearest nearest;
    std::string options;
    Deadline deadline;
    std::shared_ptr<std::promise<std::vector<Neighbor>>> result;
  };

  void run(std::span<Query> batch);

  std::atomic<std::uint64_t> searches_ = 0, batches_ = 0;
  WorkQueue<Query> queue_;
};

}  // namespace shapedex::server
