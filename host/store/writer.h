#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "host/runtime/call.h"
#include "host/runtime/stopwatch.h"
#include "host/store/committer.h"

namespace shapedex {

/// Keeps writers out of an index while the result lives. Throws if one is at work.
std::optional<File> hold_still(const fs::path& folder);

/// What is stored for one file's contents.
struct StoredShape {
  std::vector<Record> records;  ///< Of the whole, and then of each part.
  Size size{};
  std::vector<PartRow> parts{};  ///< The writer gives them their slots and positions.
};

/// The one writer of an index, shared by threads. It gathers changes in groups. The thread that
/// ends a group writes its segment and goes on, while a Committer makes it part of the index.
class IndexWriter {
 public:
  /// Locks the folder, creates the index if need be, and drops any damaged segment. An index
  /// keeps its parts once it has been opened `with_parts`.
  IndexWriter(fs::path folder, const std::optional<Recipe>& recipe, Call& call,
              bool with_parts = false, bool with_views = false);

  [[nodiscard]] const Encoder& encoder() const { return encoder_; }
  /// That the caller's threads have spent on writing, and on waiting for commits.
  [[nodiscard]] double write_seconds() const { return write_seconds_; }
  [[nodiscard]] double gather_seconds() { return mutex_.seconds(); }
  [[nodiscard]] double commit_seconds() { return committer_.seconds(); }

  /// Returns `use(catalog)`, once no commit is under way. Changes that are only gathered are not in
  /// it yet. A shape's hash must not be changed there after the first model is added.
  template <class Use>
  auto with_catalog(const Use& use) {
    const std::lock_guard lock(catalog_mutex_);
    return use(catalog_);
  }

  /// Adds the model if its shape is stored or on its way, and says whether it was.
  bool add_if_known(const ModelRow& model, const ContentHash& shape);
  /// Adds the model either way. After false, the caller owes `add_shape`.
  bool add(ModelRow model, const ContentHash& shape);
  void add_shape(const ContentHash& hash, StoredShape shape);
  void add(SkippedRow skipped);

  /// Waits only if the disk is far behind. Throws if a commit has failed.
  void commit_if_due();
  /// Returns once all that was added is on the disk.
  void commit();
  [[nodiscard]] bool has_failed() { return committer_.has_failed(); }

  /// Forgets unused shapes, and rewrites segments that are small or wasteful; if `thorough`, all
  /// with any waste. For one thread, after the last `commit`.
  void compact(bool thorough);
  /// Ends a run by bringing the Listing up to date. For one thread, after the last `commit`.
  void finish();

 private:
  struct Group {
    std::uint64_t number = 0;
    std::uint64_t segment = 0;
    std::vector<Record> records;
    Changes changes;
  };

  struct HashOfHash {
    std::size_t operator()(const ContentHash& hash) const noexcept { return hash[0]; }
  };

  bool attach(const ModelRow& model, const ContentHash& shape);
  [[nodiscard]] bool is_full() const;
  std::uint64_t end_group(std::unique_lock<TimedMutex>& lock);
  void remove_unlisted_files();
  void rewrite(const std::vector<SegmentInfo>& segments);

  fs::path folder_;
  File lock_;
  Encoder encoder_;
  std::mutex catalog_mutex_;
  Catalog catalog_;
  std::size_t segment_rows_;

  TimedMutex mutex_;  // For everything down to `since_commit_`.
  Group group_;
  // Of every shape. They are read when the first is asked for.
  std::optional<std::unordered_map<ContentHash, Slot, HashOfHash>> slots_;
  // Shapes that are being described, and their models.
  std::unordered_map<ContentHash, std::vector<ModelRow>, HashOfHash> awaited_;
  Stopwatch since_start_;
  unsigned writing_ = 0;  // Groups whose segments are being written.
  std::condition_variable_any written_;
  Stopwatch since_commit_;

  std::atomic<double> write_seconds_ = 0;
  Committer committer_{catalog_, catalog_mutex_};
};

}  // namespace shapedex
