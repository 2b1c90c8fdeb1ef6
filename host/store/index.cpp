#include "shapedex/index.h"

#include "host/runtime/call.h"
#include "host/store/catalog.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace {

// Segments are mapped inside the catalogue's transaction, before a writer can delete any.
Snapshot read_snapshot(const fs::path& folder) {
  Catalog catalog(folder);
  Snapshot snapshot;
  snapshot.encoder = std::make_unique<Encoder>(catalog.recipe());
  snapshot.roots = Roots(catalog.roots());
  const std::vector<SegmentInfo> infos = catalog.segments();
  for (const SegmentInfo& info : infos)
    snapshot.segments.emplace_back(folder, info, snapshot.encoder->fields());
  snapshot.segments_hash = short_hash(bytes_of(infos));
  snapshot.listing = std::make_unique<Listing>(folder, catalog);
  for (auto& [name, stamp, cause] : catalog.skipped_under(""))
    snapshot.skipped.push_back({name, cause});
  return snapshot;
}

}  // namespace

Index::Index(const fs::path& folder)
    : snapshot_(
          with_library_errors([&] { return std::make_shared<Snapshot>(read_snapshot(folder)); })) {}

bool Index::exists(const fs::path& folder) {
  std::error_code error;
  return fs::exists(Catalog::path_in(folder), error);
}

std::size_t Index::size() const { return snapshot_->listing->size(); }
std::string_view Index::name(std::size_t model) const { return snapshot_->listing->name(model); }
std::span<const std::string> Index::names() const { return snapshot_->listing->names(); }
const Recipe& Index::recipe() const { return snapshot_->encoder->recipe(); }
std::span<const Root> Index::roots() const { return snapshot_->roots.all(); }
std::span<const SkippedFile> Index::skipped() const { return snapshot_->skipped; }

}  // namespace shapedex
