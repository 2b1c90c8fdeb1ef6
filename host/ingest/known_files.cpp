#include "host/ingest/known_files.h"

#include <algorithm>

namespace shapedex {

KnownFiles::KnownFiles(Catalog& catalog) : skipped_(catalog.skipped_under("")) {
  catalog.visit_models_under("", [&](ModelRow& model) {
    const bool has_companions = !model.companions.empty();
    models_.push_back(
        {short_hash(model.name), model.stamp, has_companions ? companions_.size() : 0});
    if (has_companions) companions_.push_back(std::move(model.companions));
    if (model.inode != 0) inodes_.push_back(model.inode);
    return true;
  });
  catalog.visit_archives([&](const ArchiveRow& archive) {
    archives_.push_back({short_hash(archive.name), archive.stamp, 0});
    return true;
  });
  std::ranges::sort(models_, {}, &Row::name_hash);
  std::ranges::sort(archives_, {}, &Row::name_hash);
  std::ranges::sort(inodes_);
  std::ranges::sort(skipped_, {}, &SkippedRow::name);
}

const KnownFiles::Row* KnownFiles::find(const std::vector<Row>& rows, std::string_view name) {
  const std::uint64_t hash = short_hash(name);
  const auto found = std::ranges::lower_bound(rows, hash, {}, &Row::name_hash);
  return found != rows.end() && found->name_hash == hash ? &*found : nullptr;
}

std::optional<KnownFiles::Model> KnownFiles::model(std::string_view name) const {
  const Row* const row = find(models_, name);
  if (row == nullptr) return std::nullopt;
  return Model{row->stamp, companions_[row->companions]};
}

bool KnownFiles::has_inode(std::uint64_t inode) const {
  return std::ranges::binary_search(inodes_, inode);
}

const SkippedRow* KnownFiles::skipped(std::string_view name) const {
  const auto found = std::ranges::lower_bound(skipped_, name, {}, &SkippedRow::name);
  return found != skipped_.end() && found->name == name ? &*found : nullptr;
}

std::optional<std::uint64_t> KnownFiles::archive_stamp(std::string_view name) const {
  const Row* const row = find(archives_, name);
  return row != nullptr ? std::optional(row->stamp) : std::nullopt;
}

}  // namespace shapedex
