#include "host/ingest/pipeline.h"

#include <algorithm>

#include "host/ingest/feed.h"
#include "host/ingest/mesh_cache.h"
#include "host/io/text.h"
#include "host/mesh/formats.h"
#include "host/runtime/stopwatch.h"
#include "host/runtime/workers.h"

namespace shapedex {
namespace {

class Pipeline {
 public:
  Pipeline(const Selection& selection, FileVisitor& visitor, Call& call, MeshCache* cache)
      : visitor_(&visitor),
        call_(&call),
        cache_(cache),
        // The rest is for results that await a commit, the catalogue's cache and lists of names.
        gate_(call.memory() / 4 * 3, [this] { process(take_batch(0)); }),
        feed_(selection, visitor, call, gate_) {}

  PipelineSummary run() {
    const Stopwatch watch;
    expected_seconds_ = feed_.estimate_work();
    summary_.times.walk = watch.seconds();
    run_workers(
        call_->threads(), [this] { work(); }, [this] { feed_.stop(); });
    summary_.other_files = feed_.other_files();
    return summary_;
  }

 private:
  void work() {
    StageTimes times;
    while (auto loaded = feed_.next(times)) {
      Item& item = loaded->item;
      if (visitor_->should_parse(item)) {
        const Stopwatch watch;
        const bool is_mesh = survives(*visitor_, item, [&] {
          if (cache_ != nullptr) return cache_->parse(item, std::move(loaded->file));
          parse_item(item, std::move(loaded->file));
        });
        times.parse += watch.seconds();
        if (is_mesh && visitor_->should_process(item)) add_to_batch(std::move(item));
      }
      loaded.reset();
      visitor_->pause();
      feed_.report(0);
    }
    process(take_batch(0));
    const std::lock_guard lock(mutex_);
    summary_.times.walk += times.walk;
    summary_.times.read += times.read;
    summary_.times.parse += times.parse;
  }

  void add_to_batch(Item item) {
    const std::size_t enough = call_->backend(expected_seconds_).batch_hints().batch_faces;
    if (item.mesh.faces.size() >= enough) return process(std::span(&item, 1));
    {
      const std::lock_guard lock(mutex_);
      // Its results take as much room, and its tiles as much time, as a few hundred faces.
      batch_faces_ += std::max<std::size_t>(item.mesh.faces.size(), 512);
      batch_.push_back(std::move(item));
    }
    process(take_batch(gate_.has_waiters() ? 0 : enough));
  }

  std::vector<Item> take_batch(std::size_t least_faces) {
    const std::lock_guard lock(mutex_);
    if (batch_faces_ < least_faces) return {};
    batch_faces_ = 0;
    return std::exchange(batch_, {});
  }

  void process(std::vector<Item>&& batch) { process(std::span(batch)); }

  void process(std::span<Item> batch) {
    if (batch.empty()) return;
    std::uint64_t triangles = 0;
    for (const Item& item : batch) triangles += item.mesh.info.triangles;
    const Stopwatch watch;
    visitor_->process(batch, call_->backend(expected_seconds_));
    {
      const std::lock_guard lock(mutex_);
      summary_.times.describe += watch.seconds();
      summary_.triangles += triangles;
    }
    feed_.report(triangles);
  }

  FileVisitor* visitor_;
  Call* call_;
  MeshCache* cache_;
  MemoryGate gate_;
  Feed feed_;
  double expected_seconds_ = 0;
  std::mutex mutex_;
  std::vector<Item> batch_;
  std::size_t batch_faces_ = 0;
  PipelineSummary summary_;
};

}  // namespace

std::vector<const PreparedMesh*> meshes_of(std::span<const Item> batch) {
  std::vector<const PreparedMesh*> meshes;
  for (const Item& item : batch) meshes.push_back(&item.mesh);
  return meshes;
}

ContentHash hash_of(const ModelFile& file) {
  const std::string_view name = file.name;
  ContentHash hash =
      content_hash(file.bytes, short_hash(ascii_lower(name.substr(name.rfind('.') + 1))));
  hash[1] += reading_revision(name);
  return hash;
}

void parse_item(Item& item, ModelFile file) {
  item.shape_hash = item.file_hash;
  file.read_companion = [&item, read = std::move(file.read_companion)](std::string_view reference) {
    item.companions.emplace_back(reference);
    Companion companion = read(reference);
    item.companions.back() = companion.path;
    item.shape_hash = content_hash(companion.bytes, short_hash(bytes_of(item.shape_hash)));
    return companion;
  };
  item.mesh = parse_model(std::move(file));
}

PipelineSummary run_pipeline(const Selection& selection, FileVisitor& visitor, Call& call,
                             MeshCache* cache) {
  return Pipeline(selection, visitor, call, cache).run();
}

}  // namespace shapedex
