#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "host/ingest/pipeline.h"
#include "host/mesh/archive.h"

namespace shapedex {

/// Runs one step for a file. If the file makes it fail, skips the file and returns false.
template <class Step>
bool survives(FileVisitor& visitor, const Item& item, const Step& step) {
  try {
    step();
    return true;
  } catch (const DataError& error) {
    // With companions, the fault may lie in one of those and be mended there.
    visitor.skip(item.entry, error.what(), item.companions.empty());
  } catch (const FileError& error) {
    visitor.skip(item.entry, error.what(), false);
  } catch (const std::bad_alloc&) {
    visitor.skip(item.entry, "there is not enough memory to read it", false);
  }
  return false;
}

/// Whether to read an entry. If it is wanted but has a problem, it is skipped.
bool admits(const Selection& selection, FileVisitor& visitor, Entry& entry);

/// The pipeline's first stages: hands threads the files, archives' members included, that the
/// visitor wants read.
class Feed {
 public:
  struct Loaded {
    Item item;
    ModelFile file;
  };

  /// An archive is out of the queue while a thread unpacks its next member.
  struct Source {
    Entry entry;
    std::unique_ptr<Archive> archive{};
    std::uint64_t members = 0;  ///< So far.
  };

  /// The files that one thread has been given.
  using Batch = std::deque<Source>;

  Feed(const Selection& selection, FileVisitor& visitor, Call& call, MemoryGate& gate);

  /// Walks ahead until it is clear whether a GPU would pay, and returns the core-seconds of
  /// describing that it expects. Before any `next`.
  double estimate_work();

  /// Waits for memory. Nothing once the files have run out, or after `stop`.
  std::optional<Loaded> next(Batch& batch, StageTimes& times);
  void stop();

  /// Throws Cancelled if the caller says so.
  void report(std::uint64_t triangles);
  [[nodiscard]] std::uint64_t other_files() const { return walker_.other_files() + other_members_; }
  [[nodiscard]] double locked_seconds() { return walker_.locked_seconds() + mutex_.seconds(); }

 private:
  using Lock = std::unique_lock<TimedMutex>;

  void walk_on(Lock& lock);
  bool is_wanted(Entry& entry);
  void take(Batch& batch);
  std::optional<Loaded> load_member(Source& source, StageTimes& times);
  template <class Read>
  std::optional<Loaded> load(Entry entry, StageTimes& times, const Read& read);

  const Selection* selection_;
  FileVisitor* visitor_;
  Call* call_;
  MemoryGate* gate_;
  Walker walker_;

  TimedMutex mutex_;  // For everything down to `walked_`.
  std::condition_variable_any changed_;
  std::deque<Source> queue_;
  std::size_t prefetched_ = 0;  // At its front.
  double queued_seconds_ = 0;   // Of describing all that was ever in it.
  unsigned walking_ = 0;        // Threads.
  bool has_walk_ended_ = false;
  unsigned archives_out_ = 0;
  std::uint64_t walked_ = 0;

  std::atomic<bool> is_stopped_ = false;
  std::atomic<std::uint64_t> files_ = 0;  // 0 until a walk has ended.
  std::atomic<std::uint64_t> members_ = 0;
  std::atomic<unsigned> long_archives_ = 0;  // While one is open, the total is not known.
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> triangles_ = 0;
  std::atomic<std::uint64_t> other_members_ = 0;
  std::jthread counter_;
};

}  // namespace shapedex
