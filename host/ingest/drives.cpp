#include "host/ingest/drives.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <optional>

namespace shapedex {
namespace {

// 0 for what is not a folder, such as an archive.
std::uint64_t device_of(const fs::path& folder) {
  struct stat status {};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) ? status.st_dev : 0;
}

// Its file system's id, since the number of a device changes with the order of plugging in.
std::optional<DriveRow> drive_at(const fs::path& folder) {
  const std::uint64_t device = device_of(folder);
  struct statvfs status {};
  if (device == 0 || device == device_of(folder.parent_path()) ||
      statvfs(folder.c_str(), &status) != 0) {
    return std::nullopt;
  }
  return DriveRow{folder, status.f_fsid};
}

// Whether at most this share of the models under a name lack their files.
bool are_there(Catalog& catalog, const Roots& roots, const std::string& name, double share) {
  double allowed = share > 0 ? share * static_cast<double>(catalog.count_models_under(name)) : 0;
  catalog.visit_models_under(name, [&](const ModelRow& model) {
    if (!is_on_disk(roots.path_of(roots.place_of_name(model.name)))) --allowed;
    return allowed >= 0;
  });
  return allowed >= 0;
}

}  // namespace

bool is_on_disk(const fs::path& model) {
  struct stat status {};
  // A member's path fails with "not a directory" for as long as its archive exists.
  return stat(model.c_str(), &status) == 0 || errno == ENOTDIR;
}

bool is_missing_or_empty(const fs::path& folder) {
  std::error_code error;
  return !fs::exists(folder, error) || fs::is_empty(folder, error);
}

void review_drives(Catalog& catalog, const Roots& roots, bool is_before_run) {
  const std::vector<DriveRow> recorded = catalog.drives();
  for (const DriveRow& drive : recorded) {
    const std::optional<DriveRow> now = drive_at(drive.folder);
    if (now == drive) continue;
    const bool is_new = is_before_run && now && std::ranges::count(recorded, *now) == 0;
    const auto place = roots.place_of(drive.folder);
    if (place && !are_there(catalog, roots, roots.name_of(*place), is_new ? 0.25 : 0)) continue;
    catalog.drop(drive);
    if (place && is_new) catalog.put(*now);
  }
}

Drives::Drives(Catalog& catalog, const Roots& roots) : catalog_(&catalog), roots_(&roots) {
  for (const DriveRow& drive : catalog.drives()) {
    if (drive_at(drive.folder) != drive) away_.push_back(drive.folder);
  }
}

void Drives::record_above(std::string_view name) {
  const std::string_view folder = name.substr(0, name.rfind('/'));
  if (folder == last_folder_) return;
  last_folder_ = folder;
  const Place place = roots_->place_of_name(name);
  record_from((*roots_)[place.root].path, roots_->path_of(place).parent_path());
}

// Returns the folder's device.
std::uint64_t Drives::record_from(const fs::path& root, const fs::path& folder) {
  const std::uint64_t key = short_hash(folder.native());
  if (const auto known = devices_.find(key); known != devices_.end()) return known->second;
  const std::uint64_t device = devices_[key] = device_of(folder);
  const bool is_top = folder.native().size() <= root.native().size();
  if (is_top || device != record_from(root, folder.parent_path())) {
    if (const auto drive = drive_at(folder)) catalog_->put(*drive);
  }
  return device;
}

bool Drives::may_be_unplugged(std::string_view name) const {
  const fs::path path = roots_->path_of(roots_->place_of_name(name));
  if (std::ranges::any_of(
          away_, [&](const fs::path& folder) { return is_within(path.native(), folder.native()); }))
    return true;
  // A drive may be unrecorded. It leaves an empty mount point, and links that lead nowhere.
  std::error_code error;
  fs::path left = path;
  while (!fs::exists(fs::symlink_status(left, error)) && left.has_relative_path())
    left = left.parent_path();
  if (fs::is_symlink(left, error)) {
    return is_missing_or_empty(
        left == path ? (path.parent_path() / fs::read_symlink(path, error)).parent_path() : left);
  }
  if (!is_missing_or_empty(left)) return false;
  if (left != path.parent_path()) return true;
  // Deleting a folder's only model is too ordinary to be taken for that.
  int models = 0;
  catalog_->visit_models_under(name.substr(0, name.rfind('/')),
                               [&](const ModelRow&) { return ++models < 2; });
  return models > 1;
}

}  // namespace shapedex
