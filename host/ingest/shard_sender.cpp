// The half of the pipeline that walks, and merges what workers send back.
#include <algorithm>

#include "host/ingest/feed.h"
#include "host/ingest/shard_report.h"
#include "host/ingest/shards.h"

namespace shapedex {
namespace {

// Shards start small, since the walk cannot tell how many files will come, and grow to about a
// core-second of small meshes, whose descriptors then take some 16 MiB.
constexpr std::uint64_t kFewestFiles = 16;
constexpr std::uint64_t kMostFiles = 1024;
constexpr std::uint64_t kMostBytes = std::uint64_t{256} << 20;
// A file's size tells the work in it, but an archive may hold any number of small meshes.
constexpr std::uint64_t kArchiveBytesPerTask = std::uint64_t{4} << 20;

class ShardSender {
 public:
  ShardSender(const Selection& selection, FileVisitor& visitor, const RemoteStage& stage,
              Call& call)
      : selection_(selection),
        visitor_(visitor),
        stage_(stage),
        call_(call),
        tasks_(start_tasks(stage.kind, call, stage.settings, selection.roots.all(),
                           selection.exclude, selection.shard, selection.shards)) {}

  PipelineSummary run() {
    Walker walker(selection_);
    std::uint64_t walked = 0;
    tasks_->progress.unit = "files";
    for (; std::optional<Entry> entry = walker.next(); ++walked) {
      if (admits(selection_, visitor_, *entry)) {
        add(std::move(*entry));
      } else {
        ++tasks_->progress.done;
      }
      call_.report(tasks_->progress);
    }
    send_gathered();
    tasks_->progress.total = walked;
    tasks_->finish();
    summary_.other_files += walker.other_files();
    return summary_;
  }

 private:
  void add(Entry entry) {
    const bool is_archive = entry.kind == FileKind::kArchive;
    const std::size_t ample = ample_tasks(call_);
    if (is_archive && entry.size > kArchiveBytesPerTask) {
      const std::uint64_t parts = std::min(1 + entry.size / kArchiveBytesPerTask, ample);
      for (std::uint64_t part = 0; part < parts; ++part) send({entry}, part, parts);
      return;
    }
    gathered_bytes_ += entry.size * (is_archive ? kMostBytes / kArchiveBytesPerTask : 1);
    gathered_.push_back(std::move(entry));
    if (gathered_bytes_ >= kMostBytes ||
        gathered_.size() >= std::clamp(sent_ / ample, kFewestFiles, kMostFiles)) {
      send_gathered();
    }
  }

  void send_gathered() {
    sent_ += gathered_.size();
    gathered_bytes_ = 0;
    if (!gathered_.empty()) send(std::exchange(gathered_, {}), 0, 1);
  }

  void send(std::vector<Entry> entries, std::uint64_t part, std::uint64_t parts) {
    Shard shard{{}, part, parts};
    for (const Entry& entry : entries) shard.files.push_back({entry.place, entry.inode});
    tasks_->submit(Packer().put(shard), [=, this, entries = std::move(entries)](Unpacker& result) {
      if (part == 0) has_archive_failed_ = false;
      const bool is_last = part + 1 == parts;
      for (Outcome& outcome : result.get<std::vector<Outcome>>()) {
        const Entry& file = entries.at(outcome.facts.file);
        if (parts == 1 || outcome.facts.is_member || is_news_of_archive(outcome, is_last))
          merge(file, std::move(outcome));
      }
      add_up(result.get<PipelineSummary>(), is_last);
      if (is_last) tasks_->progress.done += entries.size();
    });
  }

  // Every part reads the archive to its end or to its damage, and that is to be told once.
  bool is_news_of_archive(const Outcome& outcome, bool is_last_part) {
    if (outcome.facts.kind == Outcome::Kind::kEndOfArchive)
      return is_last_part && !has_archive_failed_;
    return !std::exchange(has_archive_failed_, true);
  }

  void merge(const Entry& file, Outcome outcome) {
    const Outcome::Facts& facts = outcome.facts;
    Item item;
    Entry& entry = item.entry = file;
    entry.stamp = facts.stamp;
    if (facts.is_member) {
      entry.place.path = std::move(outcome.path);
      entry.kind = FileKind::kMesh;
      entry.is_member = true;
      if (!admits(selection_, visitor_, entry)) return;
    }
    if (facts.kind == Outcome::Kind::kEndOfArchive) return visitor_.end_archive(entry);
    if (facts.kind != Outcome::Kind::kProduct)
      return visitor_.skip(entry, outcome.text, facts.kind == Outcome::Kind::kLastingSkip);

    item.file_hash = facts.file_hash;
    if (visitor_.should_parse(item)) {
      item.shape_hash = facts.shape_hash;
      item.companions = std::move(outcome.companions);
      if (stage_.take(item, std::move(outcome.text))) summary_.triangles += facts.triangles;
      tasks_->progress.triangles = summary_.triangles;
    }
    visitor_.pause();
  }

  void add_up(const PipelineSummary& shard, bool counts_other_files) {
    summary_.times.walk += shard.times.walk;
    summary_.times.read += shard.times.read;
    summary_.times.parse += shard.times.parse;
    summary_.times.describe += shard.times.describe;
    if (counts_other_files) summary_.other_files += shard.other_files;
  }

  const Selection& selection_;
  FileVisitor& visitor_;
  const RemoteStage& stage_;
  Call& call_;
  std::unique_ptr<Tasks> tasks_;
  std::vector<Entry> gathered_;
  std::uint64_t gathered_bytes_ = 0;
  std::uint64_t sent_ = 0;
  bool has_archive_failed_ = false;
  PipelineSummary summary_;
};

}  // namespace

PipelineSummary run_pipeline_on_workers(const Selection& selection, FileVisitor& visitor,
                                        const RemoteStage& stage, Call& call) {
  return ShardSender(selection, visitor, stage, call).run();
}

}  // namespace shapedex
