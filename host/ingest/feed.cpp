#include "host/ingest/feed.h"

#include <fcntl.h>
#include <unistd.h>

#include "host/runtime/workers.h"

namespace shapedex {
namespace {

// How far ahead of the threads the disk works, so that they seldom wait for it.
constexpr std::size_t kFilesAhead = 32;
// A batch takes a few milliseconds at most, so that threads end together.
constexpr std::size_t kMostFilesInBatch = 8;
constexpr std::uint64_t kMostBytesInBatch = 256 << 10;

// Only a hint: the real read reports any trouble.
void prefetch(const fs::path& file) {
  constexpr off_t kMostBytes = 4 << 20;
  const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  posix_fadvise(descriptor, 0, kMostBytes, POSIX_FADV_WILLNEED);
  close(descriptor);
}

}  // namespace

bool admits(const Selection& selection, FileVisitor& visitor, Entry& entry) {
  const std::string name = entry.name();
  // Names are written one to a line.
  if (name.find_first_of("\r\n") != std::string::npos)
    entry.problem = "its name holds a line break";
  // Every shard takes its own members from an archive.
  const bool is_ours = entry.kind == FileKind::kArchive || selection.in_shard(name);
  if (!is_ours || !visitor.should_read(entry)) return false;
  if (!entry.problem.empty()) visitor.skip(entry, entry.problem, false);
  return entry.problem.empty();
}

Feed::Feed(const Selection& selection, FileVisitor& visitor, Call& call, MemoryGate& gate)
    : selection_(&selection), visitor_(&visitor), call_(&call), gate_(&gate), walker_(selection) {
  if (!call.is_watched()) return;
  // Our own walk stays just ahead of the work, so a long job has a second one count the files.
  counter_ = std::jthread([this](const std::stop_token& stop) {
    using namespace std::chrono_literals;
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any().wait_for(lock, stop, 1s, [] { return false; });
    try {
      Walker walker(*selection_);
      std::uint64_t count = 0;
      while (files_ == 0 && !stop.stop_requested() && walker.next()) ++count;
      if (files_ == 0) files_ = count;
    } catch (const std::exception&) {
      // The real walk will meet the same trouble, and report it.
    }
  });
}

double Feed::estimate_work() {
  constexpr std::size_t kMostAhead = 20'000;
  if (call_->device() != Device::kAuto) return 0;
  const auto walk_ahead = [this] {
    Lock lock(mutex_);
    while (!is_stopped_ && !has_walk_ended_ && queue_.size() < kMostAhead &&
           !call_->repays_gpu(queued_seconds_) && (queue_.empty() || queued_seconds_ > 0))
      walk_on(lock);
  };
  run_workers(call_->threads(), walk_ahead, [this] { stop(); });
  return queue_.size() < kMostAhead ? queued_seconds_ : 10 * queued_seconds_;  // No end in sight.
}

void Feed::report(std::uint64_t triangles) {
  const std::uint64_t files = files_;
  call_->report({"files", done_, files == 0 || long_archives_ > 0 ? 0 : files + members_,
                 triangles_ += triangles});
}

void Feed::stop() {
  is_stopped_ = true;
  gate_->open();
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

bool Feed::is_wanted(Entry& entry) {
  if (admits(*selection_, *visitor_, entry)) return true;
  ++done_;
  report(0);
  return false;
}

// Gives up the lock meanwhile. After an exception, the caller must `stop`.
void Feed::walk_on(Lock& lock) {
  ++walking_;
  lock.unlock();
  std::vector<Entry> entries = walker_.next_batch();
  std::vector<Source> wanted;
  double seconds = 0;
  for (Entry& entry : entries) {
    if (!is_wanted(entry)) continue;
    seconds += visitor_->describing_seconds(entry.size);
    wanted.push_back({std::move(entry)});
  }
  lock.lock();
  std::ranges::move(wanted, std::back_inserter(queue_));
  queued_seconds_ += seconds;
  walked_ += entries.size();
  has_walk_ended_ = has_walk_ended_ || entries.empty();
  if (--walking_ == 0 && has_walk_ended_) files_ = walked_;
  changed_.notify_all();
}

void Feed::take(Batch& batch) {
  const std::size_t threads = call_->threads();
  const std::size_t enough = kFilesAhead + kMostFilesInBatch * threads;
  Lock lock(mutex_);
  while (!is_stopped_) {
    if (!has_walk_ended_ && (queue_.empty() || queue_.size() + kFilesAhead * walking_ < enough)) {
      walk_on(lock);
    } else if (queue_.empty() && walking_ + archives_out_ > 0) {
      changed_.wait(lock);
    } else {
      break;
    }
  }
  if (is_stopped_ || queue_.empty()) return;

  const std::size_t most = std::min(queue_.size() / threads, kMostFilesInBatch);
  const auto is_archive = [](const Source& one) { return one.entry.kind == FileKind::kArchive; };
  std::uint64_t bytes = 0;
  do {
    bytes += batch.emplace_back(std::move(queue_.front())).entry.size;
    queue_.pop_front();
  } while (batch.size() < most && !is_archive(batch[0]) && !is_archive(queue_[0]) &&
           bytes + queue_[0].entry.size <= kMostBytesInBatch);
  if (is_archive(batch[0])) ++archives_out_;

  std::vector<Place> ahead;
  prefetched_ -= std::min(prefetched_, batch.size());
  for (; prefetched_ < std::min(queue_.size(), kFilesAhead); ++prefetched_) {
    if (queue_[prefetched_].entry.size > 0) ahead.push_back(queue_[prefetched_].entry.place);
  }
  lock.unlock();
  for (const Place& place : ahead) prefetch(selection_->roots.path_of(place));
}

template <class Read>
std::optional<Feed::Loaded> Feed::load(Entry entry, StageTimes& times, const Read& read) {
  Loaded loaded;
  loaded.item.memory = gate_->admit(parsing_bytes(entry.place.path, entry.size));
  loaded.item.entry = std::move(entry);
  if (is_stopped_) return std::nullopt;
  ++done_;
  const Stopwatch watch;
  const Entry& known = loaded.item.entry;
  if (!survives(*visitor_, loaded.item, [&] { loaded.file = read(known); })) return std::nullopt;
  // A compressed stream does not tell its size beforehand.
  loaded.item.memory.resize(parsing_bytes(known.place.path, loaded.file.bytes.size()));
  loaded.item.file_hash = hash_of(loaded.file);
  times.read += watch.seconds();
  return loaded;
}

// Closes the archive at its end, or if it is damaged.
std::optional<Feed::Loaded> Feed::load_member(Source& source, StageTimes& times) {
  std::optional<Archive::Member> member;
  Item archive;
  archive.entry = source.entry;
  const bool is_sound = survives(*visitor_, archive, [&] {
    if (!source.archive)
      source.archive = std::make_unique<Archive>(source.entry.root_path(), source.entry.place.path);
    member = source.archive->next();
  });
  if (!member) {
    if (is_sound) visitor_->end_archive(source.entry);
    source.archive.reset();
    if (source.members > 1) --long_archives_;
    ++done_;
    return std::nullopt;
  }
  if (member->kind == FileKind::kOther) {
    ++other_members_;
    return std::nullopt;
  }
  Entry entry = source.entry;
  entry.place.path += '/' + member->path;
  entry.kind = FileKind::kMesh;
  entry.size = member->size;
  entry.is_member = true;
  ++members_;
  if (++source.members == 2) ++long_archives_;
  if (!is_wanted(entry)) return std::nullopt;
  return load(std::move(entry), times, [&](const Entry&) { return source.archive->read(); });
}

std::optional<Feed::Loaded> Feed::next(Batch& batch, StageTimes& times) {
  for (;;) {
    const Stopwatch watch;
    if (batch.empty()) take(batch);
    times.walk += watch.seconds();
    if (batch.empty() || is_stopped_) return std::nullopt;
    Source source = std::move(batch.front());
    batch.pop_front();
    if (source.entry.kind == FileKind::kMesh) {
      auto loaded = load(std::move(source.entry), times, [](const Entry& entry) {
        return open_model(entry.root_path(), entry.place.path);
      });
      if (loaded) return loaded;
      continue;
    }
    auto loaded = load_member(source, times);
    const std::lock_guard lock(mutex_);
    if (source.archive) {
      queue_.push_front(std::move(source));
      ++prefetched_;
    }
    --archives_out_;
    changed_.notify_all();
    if (loaded) return loaded;
  }
}

}  // namespace shapedex
