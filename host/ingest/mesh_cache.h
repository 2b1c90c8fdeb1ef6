#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "host/ingest/pipeline.h"

namespace shapedex {

/// Parsed meshes by their files' contents, for passes that follow one another over a collection.
/// It keeps the first that fit: each pass comes in the same order, so evicting would only lose
/// them.
class MeshCache {
 public:
  explicit MeshCache(std::uint64_t bytes) : room_(bytes) {}

  /// Does what `parse_item` does.
  void parse(Item& item, ModelFile file) {
    if (const PreparedMesh* known = find(item.file_hash)) {
      item.shape_hash = item.file_hash;
      item.mesh = *known;
      return;
    }
    ++misses_;
    parse_item(item, std::move(file));
    const std::uint64_t bytes = 2 * sizeof(PreparedMesh) + bytes_of(item.mesh.vertices).size() +
                                bytes_of(item.mesh.faces).size() + bytes_of(item.mesh.cloud).size();
    const std::lock_guard lock(mutex_);
    // The file's hash says nothing of its companions.
    if (item.companions.empty() && bytes <= room_ &&
        meshes_.try_emplace(item.file_hash, item.mesh).second)
      room_ -= bytes;
  }

  [[nodiscard]] std::uint64_t misses() const { return misses_; }

 private:
  const PreparedMesh* find(const ContentHash& hash) {
    const std::lock_guard lock(mutex_);
    const auto found = meshes_.find(hash);
    return found == meshes_.end() ? nullptr : &found->second;
  }

  std::mutex mutex_;
  std::map<ContentHash, PreparedMesh> meshes_;
  std::uint64_t room_;
  std::atomic<std::uint64_t> misses_ = 0;
};

/// `update_index` and `calibrate`, with meshes from a cache if there is one.
IndexSummary update_index(const fs::path& folder, const IndexRequest& request,
                          const Options& options, MeshCache* cache);
Calibration calibrate(const Selection& selection, Recipe start, const Options& options,
                      MeshCache* cache);

}  // namespace shapedex
