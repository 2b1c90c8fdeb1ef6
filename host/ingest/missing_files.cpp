#include "host/ingest/missing_files.h"

#include <algorithm>
#include <unordered_set>

#include "host/ingest/drives.h"
#include "host/mesh/model_file.h"

namespace shapedex {

std::uint64_t skip_stamp(std::uint64_t stamp) {
  return stamp == 0 ? 0 : stamp + std::uint64_t{2} * kReaderVersion;
}

void MissingFiles::meet(std::string_view name) {
  const std::uint64_t hash = short_hash(name);
  const std::lock_guard lock(mutex_);
  met_.push_back(hash);
}

void MissingFiles::meet_archive(const std::string& name, std::uint64_t stamp) {
  const std::lock_guard lock(mutex_);
  whole_archives_[name] = stamp;
}

bool MissingFiles::has_met(std::string_view name) const {
  return std::ranges::binary_search(met_, short_hash(name));
}

// The names under which this run looked: its folders, the roots inside them, and in each root the
// folder that its loose files share, so that a file which has left a list is noticed.
std::vector<std::string> MissingFiles::scopes() const {
  const Roots& roots = selection_->roots;
  std::vector<std::string> names;
  std::map<std::size_t, fs::path> shared;
  for (const Place& start : selection_->starts) {
    if (kind_of(start.path) != FileKind::kOther) {
      fs::path& folder = shared.try_emplace(start.root, start.path).first->second;
      while (!folder.empty() && !is_within(start.path, folder.native()))
        folder = folder.parent_path();
      continue;
    }
    names.push_back(roots.name_of(start));
    const fs::path path = roots.path_of(start);
    for (const Root& root : roots.all()) {
      if (root.path != path && is_within(root.path.native(), path.native()))
        names.push_back(root.alias);
    }
  }
  for (const auto& [root, folder] : shared) names.push_back(roots.name_of({root, folder}));
  return names;
}

bool MissingFiles::is_gone(const std::string& name, std::uint64_t stamp) const {
  if (has_met(name)) return false;
  const Place place = selection_->roots.place_of_name(name);
  if (selection_->excludes(place) || !selection_->in_shard(name)) return false;
  bool may_be_member = false;
  for (std::size_t slash = name.find('/'); slash != std::string::npos;
       slash = name.find('/', slash + 1)) {
    const std::string_view outer = std::string_view(name).substr(0, slash);
    if (const auto archive = whole_archives_.find(outer); archive != whole_archives_.end()) {
      return archive->second == 0 ||
             (stamp != archive->second && stamp != skip_stamp(archive->second));
    }
    may_be_member = may_be_member || kind_of(outer) == FileKind::kArchive;
  }
  struct stat status {};
  if (stat(selection_->roots.path_of(place).c_str(), &status) == 0) return S_ISDIR(status.st_mode);
  return errno == ENOENT || (errno == ENOTDIR && !may_be_member);
}

bool MissingFiles::is_stale(const SkippedRow& skipped) const {
  if (whole_archives_.contains(skipped.name)) return true;
  // A root that could not be listed is skipped under its bare alias.
  if (skipped.name.find('/') == std::string::npos) return !has_met(skipped.name);
  return is_gone(skipped.name, skipped.stamp);
}

void MissingFiles::settle(Catalog& catalog, const IndexRequest& request, bool may_prune,
                          IndexSummary& summary) {
  std::ranges::sort(met_);
  std::unordered_set<std::uint64_t> settled;  // Scopes may overlap.
  Drives drives(catalog, selection_->roots);
  for (const std::string& scope : scopes()) {
    std::vector<std::pair<std::string, Slot>> gone;
    catalog.visit_models_under(scope, [&](ModelRow& model) {
      if (!is_gone(model.name, model.stamp)) {
        drives.record_above(model.name);
      } else if (settled.insert(short_hash(model.name)).second) {
        gone.emplace_back(std::move(model.name), model.slot);
      }
      return true;
    });
    for (const auto& [name, slot] : gone) {
      const bool is_renamed = catalog.take_newcomer(slot, name.substr(0, name.find('/')));
      const bool is_pruned = !is_renamed && request.prune && may_prune &&
                             (request.force || !drives.may_be_unplugged(name));
      ++(is_renamed ? summary.renamed : is_pruned ? summary.pruned : summary.missing);
      if (!is_renamed && request.missing) request.missing(name);
      if (!is_renamed && !is_pruned) continue;
      catalog.drop_model(name);
      catalog.forget_archives_above(name);
    }
    for (const SkippedRow& skipped : catalog.skipped_under(scope)) {
      if (!is_stale(skipped)) continue;
      catalog.drop_skipped(skipped.name);
      catalog.forget_archives_above(skipped.name);
    }
  }
  review_drives(catalog, selection_->roots, false);
}

}  // namespace shapedex
