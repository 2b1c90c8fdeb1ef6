#pragma once

#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "host/store/catalog.h"

namespace shapedex {

/// What one step adds to an index.
struct Changes {
  std::unique_ptr<WrittenSegment> segment;  ///< Null if it adds no shapes.
  std::vector<ShapeRow> shapes;
  std::vector<PartRow> parts;
  std::vector<ModelRow> models;
  std::vector<SkippedRow> skipped;
};

/// Commits changes on a thread of its own, in the order of their numbers: segments reach the disk
/// first, and then one transaction makes them part of the index. Those that gather while it waits
/// for the disk share the next transaction.
class Committer {
 public:
  /// It uses the catalogue only under that mutex.
  Committer(Catalog& catalog, std::mutex& catalog_mutex);

  /// Every number from 0 on must come, here or to `fail`.
  void add(std::uint64_t number, Changes changes);
  /// Nothing more is committed, since later changes may refer to the ones that were lost.
  void fail(std::exception_ptr failure);
  /// Waits until all numbers below this one are committed. Throws if any commit has failed.
  void wait_for(std::uint64_t end);

  [[nodiscard]] bool has_failed();
  /// Of processor time.
  [[nodiscard]] double seconds();

 private:
  void run(const std::stop_token& stop);
  void commit(const std::vector<Changes>& all);

  Catalog* catalog_;
  std::mutex* catalog_mutex_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::uint64_t, Changes> waiting_;
  std::uint64_t committed_ = 0;
  std::exception_ptr failure_;
  double seconds_ = 0;
  std::jthread thread_;
};

}  // namespace shapedex
