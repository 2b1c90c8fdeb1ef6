#include "host/ingest/walker.h"

#include <dirent.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <memory>

#include "host/io/hash.h"

namespace shapedex {
namespace {

std::uint64_t hash_of(const struct stat& status, std::uint64_t seed) {
  const std::array<std::int64_t, 5> facts{status.st_size, status.st_mtim.tv_sec,
                                          status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                                          status.st_ctim.tv_nsec};
  return short_hash(bytes_of(facts), seed);
}

Entry with_error(Entry entry) {
  entry.is_gone = errno == ENOENT || errno == ENOTDIR;
  entry.problem = std::generic_category().message(errno);
  entry.kind = FileKind::kMesh;
  return entry;
}

}  // namespace

std::uint64_t identity_of(const struct stat& status) {
  return hash_of(status,
                 short_hash(bytes_of(std::array<std::uint64_t, 2>{status.st_dev, status.st_ino})));
}

std::uint64_t identity_of(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? identity_of(status) : 0;
}

std::uint64_t stamp_of(const struct stat& status) {
  // Clocks tick every few milliseconds, but a whole second here may mean two-second time stamps.
  const double settling = status.st_ctim.tv_nsec == 0 ? 2 : 0.02;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const double age = static_cast<double>(now.tv_sec - status.st_ctim.tv_sec) +
                     1e-9 * static_cast<double>(now.tv_nsec - status.st_ctim.tv_nsec);
  return std::abs(age) < settling ? 0 : hash_of(status, 0) | 1;
}

std::optional<Entry> Walker::next() {
  for (;;) {
    while (!open_.empty() && open_.back().names.empty()) open_.pop_back();
    const bool was_named = open_.empty();
    Entry entry;
    entry.roots = &selection_->roots;
    if (was_named) {
      if (next_start_ == selection_->starts.size()) return std::nullopt;
      entry.place = selection_->starts[next_start_++];
    } else {
      auto& [place, names] = open_.back();
      entry.place = {place.root,
                     place.path.empty() ? names.back() : place.path + '/' + names.back()};
      names.pop_back();
    }
    if (auto found = visit(std::move(entry), was_named)) return found;
  }
}

bool Walker::passes_over(const Place& place) const {
  return selection_->excludes(place) ||
         ('/' + place.path + '/').find("/.git/") != std::string::npos;
}

std::optional<Entry> Walker::visit(Entry entry, bool was_named) {
  if (passes_over(entry.place)) return std::nullopt;
  entry.kind = kind_of(entry.place.path);
  const bool is_of_interest = was_named || entry.kind != FileKind::kOther;
  const std::string path = selection_->roots.path_of(entry.place);
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) {
    return is_of_interest || errno != ENOENT ? std::optional(with_error(std::move(entry)))
                                             : std::nullopt;
  }
  if (S_ISLNK(status.st_mode)) {
    if (stat(path.c_str(), &status) != 0) {
      return is_of_interest ? std::optional(with_error(std::move(entry))) : std::nullopt;
    }
    take_name_of_target(entry, S_ISDIR(status.st_mode));
  }
  if (!S_ISDIR(status.st_mode) && !is_of_interest) {
    ++other_files_;
    return std::nullopt;
  }
  entry.identity = identity_of(status);
  if (!visited_.insert(entry.identity).second) return std::nullopt;
  if (S_ISDIR(status.st_mode)) return enter(std::move(entry));

  if (entry.kind == FileKind::kOther) entry.kind = FileKind::kMesh;  // The reader will say why not.
  entry.size = status.st_size;
  entry.stamp = stamp_of(status);
  entry.inode = status.st_ino;
  return entry;
}

void Walker::take_name_of_target(Entry& link, bool is_folder) const {
  const auto target = selection_->roots.place_of(resolved(selection_->roots.path_of(link.place)));
  // Content-addressed stores keep their files under names that nobody would know.
  if (target && !passes_over(*target) && (is_folder || kind_of(target->path) == link.kind))
    link.place = *target;
}

std::optional<Entry> Walker::enter(Entry folder) {
  const fs::path path = selection_->roots.path_of(folder.place);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path.c_str()), closedir);
  if (!listing) return with_error(std::move(folder));
  std::vector<std::string> names;
  for (errno = 0; const dirent* item = readdir(listing.get()); errno = 0) {
    const std::string_view name = item->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) return with_error(std::move(folder));
  std::sort(names.rbegin(), names.rend());
  // A folder that is a root itself names its own files.
  open_.push_back({selection_->roots.place_of(path).value_or(folder.place), std::move(names)});
  return std::nullopt;
}

}  // namespace shapedex
