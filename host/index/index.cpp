#include "shapedex/index.h"

#include <algorithm>

#include "host/index/catalog.h"
#include "host/index/snapshot.h"
#include "host/schedule/job.h"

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

  catalog.visit_models_under("", [&](ModelRow& model) {
    const auto info = std::partition_point(infos.begin(), infos.end(), [&](const SegmentInfo& one) {
      return one.id < segment_of(model.slot);
    });
    if (info == infos.end() || info->id != segment_of(model.slot) ||
        row_of(model.slot) >= info->rows) {
      throw DataError(Catalog::path_in(folder).string() + " is damaged: a model has no shape");
    }
    snapshot.slots.push_back(slot_of(info - infos.begin(), row_of(model.slot)));
    snapshot.contents.push_back(model.companions.empty() ? model.file_hash
                                                         : catalog.shape_hash(model.slot));
    snapshot.names.push_back(std::move(model.name));
    return true;
  });
  for (auto& [name, stamp, cause] : catalog.skipped_under(""))
    snapshot.skipped.push_back({name, cause});
  return snapshot;
}

}  // namespace

std::vector<Slot> Snapshot::slots_of(std::span<const std::uint32_t> models) const {
  std::vector<Slot> chosen;
  for (const std::uint32_t model : models) chosen.push_back(slots[model]);
  return chosen;
}

Index::Index(const fs::path& folder)
    : snapshot_(
          with_library_errors([&] { return std::make_shared<Snapshot>(read_snapshot(folder)); })) {}

bool Index::exists(const fs::path& folder) {
  std::error_code error;
  return fs::exists(Catalog::path_in(folder), error);
}

std::size_t Index::size() const { return snapshot_->names.size(); }
std::span<const std::string> Index::names() const { return snapshot_->names; }
const Recipe& Index::recipe() const { return snapshot_->encoder->recipe(); }
std::span<const Root> Index::roots() const { return snapshot_->roots.all(); }
std::span<const SkippedFile> Index::skipped() const { return snapshot_->skipped; }

}  // namespace shapedex
