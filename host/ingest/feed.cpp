#include "host/ingest/feed.h"

#include <fcntl.h>
#include <unistd.h>

#include "host/runtime/stopwatch.h"

namespace shapedex {
namespace {

// How far ahead of the threads the disk works, so that they seldom wait for it.
constexpr std::size_t kFilesAhead = 32;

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
  constexpr double kSecondsPerFile = 2e-5;
  constexpr double kSecondsPerByte = 2e-9;
  double seconds = 0;
  while (call_->device() == Device::kAuto && !call_->repays_gpu(seconds)) {
    if (queue_.size() == kMostAhead) return 10 * seconds;  // No end in sight.
    std::optional<Entry> entry = next_wanted();
    if (!entry) break;
    seconds += kSecondsPerFile + kSecondsPerByte * static_cast<double>(entry->size);
    queue_.push_back({std::move(*entry), nullptr});
  }
  return seconds;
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

std::optional<Entry> Feed::next_wanted() {
  while (!is_stopped_) {
    std::optional<Entry> entry = walker_.next();
    if (!entry) break;
    ++walked_;
    if (is_wanted(*entry)) return entry;
  }
  files_ = walked_;
  return std::nullopt;
}

std::optional<Feed::Source> Feed::take() {
  std::unique_lock lock(mutex_);
  while (queue_.size() <= kFilesAhead) {
    std::optional<Entry> entry = next_wanted();
    if (!entry) break;
    queue_.push_back({std::move(*entry), nullptr});
  }
  changed_.wait(lock, [&] { return is_stopped_ || !queue_.empty() || archives_out_ == 0; });
  if (is_stopped_ || queue_.empty()) return std::nullopt;
  Source source = std::move(queue_.front());
  queue_.pop_front();
  if (source.entry.kind == FileKind::kArchive) ++archives_out_;
  if (queue_.size() < kFilesAhead) return source;
  Source& later = queue_[kFilesAhead - 1];
  if (std::exchange(later.is_prefetched, true) || later.entry.size == 0) return source;
  const fs::path path = selection_->roots.path_of(later.entry.place);
  lock.unlock();
  prefetch(path);
  return source;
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

std::optional<Feed::Loaded> Feed::next(StageTimes& times) {
  for (;;) {
    const Stopwatch watch;
    std::optional<Source> source = take();
    times.walk += watch.seconds();
    if (!source) return std::nullopt;
    if (source->entry.kind == FileKind::kMesh) {
      auto loaded = load(std::move(source->entry), times, [](const Entry& entry) {
        return open_model(entry.root_path(), entry.place.path);
      });
      if (loaded) return loaded;
      continue;
    }
    auto loaded = load_member(*source, times);
    const std::lock_guard lock(mutex_);
    if (source->archive) queue_.push_front(std::move(*source));
    --archives_out_;
    changed_.notify_all();
    if (loaded) return loaded;
  }
}

}  // namespace shapedex
