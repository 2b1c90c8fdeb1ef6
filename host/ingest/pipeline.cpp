#include "host/ingest/pipeline.h"

#include <algorithm>

#include "host/ingest/batcher.h"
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
        cache_(visitor.wants_parts() ? nullptr : cache),
        // The rest is for results that await a commit, the catalogue's cache and lists of names.
        gate_(call.memory() / 4 * 3, [this] { batcher_->flush(); }),
        feed_(selection, visitor, call, gate_) {}

  PipelineSummary run() {
    const Stopwatch watch;
    const double expected_seconds = feed_.estimate_work();
    summary_.times.walk = watch.seconds();
    const auto stop = [this] { feed_.stop(); };
    batcher_.emplace(*call_, expected_seconds, std::bind_front(&Pipeline::process, this), stop);
    run_workers(
        call_->threads(), [this] { work(); }, stop);
    batcher_->finish();
    summary_.other_files = feed_.other_files();
    summary_.locked_seconds = feed_.locked_seconds();
    return summary_;
  }

 private:
  void work() {
    StageTimes times;
    Feed::Batch files;
    while (auto loaded = feed_.next(files, times)) {
      Item& item = loaded->item;
      if (visitor_->should_parse(item)) {
        const Stopwatch watch;
        const bool is_mesh = survives(*visitor_, item, [&] {
          if (cache_ != nullptr) {
            cache_->parse(item, std::move(loaded->file));
          } else {
            parse_item(item, std::move(loaded->file), visitor_->wants_parts());
          }
          visitor_->check(item);
        });
        times.parse += watch.seconds();
        if (is_mesh && visitor_->should_process(item)) batcher_->add(std::move(item));
      }
      loaded.reset();
      if (gate_.has_waiters()) batcher_->flush();
      visitor_->pause();
      feed_.report(0);
    }
    batcher_->flush();
    const std::lock_guard lock(mutex_);
    summary_.times.walk += times.walk;
    summary_.times.read += times.read;
    summary_.times.parse += times.parse;
  }

  void process(std::span<Item> batch, kernels::Backend& backend) {
    std::uint64_t triangles = 0;
    for (const Item& item : batch) triangles += item.mesh.info.triangles;
    const Stopwatch watch;
    visitor_->process(batch, backend);
    {
      const std::lock_guard lock(mutex_);
      summary_.times.describe += watch.seconds();
      summary_.triangles += triangles;
    }
    // A GPU's batches still end once no thread parses, and must not pile up uncommitted.
    if (batch.size() > 1) visitor_->pause();
    feed_.report(triangles);
  }

  FileVisitor* visitor_;
  Call* call_;
  MeshCache* cache_;
  MemoryGate gate_;
  Feed feed_;
  std::mutex mutex_;
  PipelineSummary summary_;
  std::optional<Batcher> batcher_;
};

}  // namespace

std::vector<const PreparedMesh*> Item::meshes() const {
  std::vector<const PreparedMesh*> all{&mesh};
  for (const PreparedPart& part : parts) all.push_back(&part.mesh);
  return all;
}

std::vector<const PreparedMesh*> meshes_of(std::span<const Item> batch) {
  std::vector<const PreparedMesh*> meshes;
  for (const Item& item : batch) std::ranges::copy(item.meshes(), std::back_inserter(meshes));
  return meshes;
}

ContentHash hash_of(const ModelFile& file) {
  const std::string_view name = file.name;
  ContentHash hash =
      content_hash(file.bytes, short_hash(ascii_lower(name.substr(name.rfind('.') + 1))));
  hash[1] += reading_revision(name);
  return hash;
}

void parse_item(Item& item, ModelFile file, bool with_parts) {
  item.shape_hash = item.file_hash;
  file.read_companion = [&item, read = std::move(file.read_companion)](std::string_view reference) {
    item.companions.emplace_back(reference);
    Companion companion = read(reference);
    item.companions.back() = companion.path;
    item.shape_hash = content_hash(companion.bytes, short_hash(bytes_of(item.shape_hash)));
    return companion;
  };
  ParsedModel model = with_parts ? parse_with_parts(std::move(file))
                                 : ParsedModel{parse_model(std::move(file)), {}};
  item.mesh = std::move(model.whole);
  item.parts = std::move(model.parts);
}

// Fitted to small generated shapes and to the Princeton benchmark, with AVX2. Without depth images,
// a small mesh costs about as much to send and to fetch back as to describe.
double describing_seconds(const Recipe& recipe, std::uint64_t bytes) {
  const bool draws =
      std::ranges::count(recipe.channels, SurfaceKind::kVisible, &Channel::surface) > 0;
  const double per_mesh = (draws ? 1.2e-3 : -1e-4) + (recipe.views ? 3e-3 : 0);
  return std::max(per_mesh + 3e-9 * static_cast<double>(bytes), 1e-6);
}

PipelineSummary run_pipeline(const Selection& selection, FileVisitor& visitor, Call& call,
                             MeshCache* cache) {
  return Pipeline(selection, visitor, call, cache).run();
}

}  // namespace shapedex
