#include "shapedex/index.h"

#include <algorithm>

#include "host/runtime/call.h"
#include "host/store/catalog.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace {

// Segments are mapped inside the catalogue's transaction, before a writer can delete any.
Snapshot read_snapshot(const fs::path& folder) {
  Catalog catalog(folder);
  Snapshot snapshot;
  snapshot.folder = fs::absolute(folder);
  snapshot.encoder = std::make_unique<Encoder>(catalog.recipe());
  snapshot.roots = Roots(catalog.roots());
  const std::vector<SegmentInfo> infos = catalog.segments();
  for (const SegmentInfo& info : infos)
    snapshot.segments.emplace_back(folder, info, snapshot.encoder->stored_fields());
  snapshot.segments_hash = short_hash(bytes_of(infos));
  snapshot.has_parts = catalog.has_parts();
  snapshot.listing = std::make_unique<Listing>(folder, catalog);
  for (auto& [name, stamp, cause] : catalog.skipped_under(""))
    snapshot.skipped.push_back({name, cause});
  return snapshot;
}

// After a merge, roots may lie inside each other, so any of them may have named the file.
std::string name_in(const Snapshot& index, const fs::path& file) {
  for (std::size_t root = 0; root < index.roots.all().size(); ++root) {
    const fs::path& folder = index.roots[root].path;
    if (!is_within(file.native(), folder.native())) continue;
    std::string name = index.roots.name_of({root, file.lexically_relative(folder)});
    if (std::ranges::binary_search(index.listing->names(), name)) return name;
  }
  return "-";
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
std::size_t Index::part_count() const { return snapshot_->listing->entries() - size(); }
bool Index::has_parts() const { return snapshot_->has_parts; }
std::string_view Index::name(std::size_t model) const { return snapshot_->listing->name(model); }
std::span<const std::string> Index::names() const { return snapshot_->listing->names(); }
const Recipe& Index::recipe() const { return snapshot_->encoder->recipe(); }
std::span<const Root> Index::roots() const { return snapshot_->roots.all(); }
std::span<const SkippedFile> Index::skipped() const { return snapshot_->skipped; }

std::optional<PartPlace> Index::part(std::size_t model) const {
  return model < size() ? std::nullopt : std::optional(snapshot_->listing->part(model));
}

std::optional<Size> Index::size_of(std::size_t model) const {
  const Size known = snapshot_->listing->size_of(model);
  return known.area > 0 ? std::optional(known) : std::nullopt;
}

std::vector<std::string> same_files_in(const Snapshot& other, const Snapshot& own,
                                       std::span<const std::string> names) {
  std::vector<std::string> found;
  found.reserve(names.size());
  for (const std::string& name : names)
    found.push_back(name_in(other, own.roots.path_of(own.roots.place_of_name(name))));
  return found;
}

}  // namespace shapedex
