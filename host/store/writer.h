#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "host/runtime/call.h"
#include "host/runtime/stopwatch.h"
#include "host/store/catalog.h"

namespace shapedex {

/// Keeps writers out of an index while the result lives. Throws if one is at work.
std::optional<File> hold_still(const fs::path& folder);

/// The one writer of an index, shared by threads. It gathers changes and commits them in groups: a
/// new segment reaches the disk first, then one transaction makes it part of the index.
class IndexWriter {
 public:
  /// Locks the folder, creates the index if need be, and drops any damaged segment.
  IndexWriter(fs::path folder, const std::optional<Recipe>& recipe, Call& call);

  [[nodiscard]] const Encoder& encoder() const { return encoder_; }
  [[nodiscard]] double commit_seconds() const { return commit_seconds_; }

  /// Returns `use(catalog)`. Changes that are only gathered are not in it yet.
  template <class Use>
  auto with_catalog(const Use& use) {
    const std::lock_guard lock(mutex_);
    return use(catalog_);
  }

  /// Adds the model if its shape is stored or on its way, and says whether it was.
  bool add_if_known(const ModelRow& model, const ContentHash& shape);
  /// Adds the model either way. After false, the caller owes `add_shape`.
  bool add(const ModelRow& model, const ContentHash& shape);
  void add_shape(const ContentHash& shape, Record record);
  void add(SkippedRow skipped);

  void commit_if_due();
  /// Does nothing once a commit has failed.
  void commit();
  /// Forgets unused shapes, and rewrites segments that are small or wasteful; if `thorough`, all
  /// with any waste. For one thread, after `commit`.
  void compact(bool thorough);
  /// Ends a run by bringing the Listing up to date. For one thread, after `commit`.
  void finish();

 private:
  struct Group {
    std::uint64_t segment = 0;
    std::vector<Record> records;
    std::vector<ContentHash> shapes;  // Of those records.
    std::vector<ModelRow> models;
    std::vector<SkippedRow> skipped;
  };

  // A shape that the catalogue does not have yet. Until it is described, its models wait.
  struct Pending {
    std::optional<Slot> slot;
    std::vector<ModelRow> waiting;
  };

  bool attach(ModelRow model, const ContentHash& shape);
  [[nodiscard]] bool is_full() const;
  void write_group();
  void remove_unlisted_files();
  void rewrite(const std::vector<SegmentInfo>& segments);

  fs::path folder_;
  File lock_;
  Encoder encoder_;
  Catalog catalog_;
  std::size_t segment_rows_;

  std::mutex mutex_;  // For the catalogue and everything down to `since_commit_`.
  Group group_;
  std::map<ContentHash, Pending> pending_;
  Stopwatch since_start_;
  Stopwatch since_commit_;

  std::mutex commit_mutex_;
  bool has_failed_ = false;
  std::atomic<double> commit_seconds_ = 0;
};

}  // namespace shapedex
