// Which files of the groups could go.
#include <unordered_set>

#include "host/duplicates/pairs.h"
#include "host/io/sequences.h"
#include "host/runtime/call.h"

namespace shapedex {
namespace duplicates {
namespace {

fs::path path_of(const Snapshot& snapshot, std::uint32_t model) {
  return snapshot.roots.path_of(file_on_disk(snapshot, model));
}

struct FileStatus {
  FileStatus(const ShapeSet& set, std::uint32_t model) {
    const fs::path path = path_of(*set.snapshot, model);
    struct stat status {};
    is_there = stat(path.c_str(), &status) == 0;
    file = {set.sizes[model], status.st_mtim.tv_sec, is_in_archive(*set.snapshot, model)};
    if (file.bytes == 0 && !file.is_in_archive) file.bytes = status.st_size;  // It was not read.
    // A share that is mounted twice shows each file on two devices.
    status.st_dev = 0;
    identity = identity_of(status);
    std::error_code unknown;
    if (status.st_nlink == 1 && !fs::is_symlink(path, unknown)) freed_bytes = file.bytes;
  }

  DuplicateFile file;
  bool is_there;
  std::uint64_t identity;
  std::uint64_t freed_bytes = 0;
};

// The models whose files are as they were indexed. The others are reported as skipped.
std::vector<bool> unchanged_among(const Index& index, std::vector<std::uint32_t> models,
                                  Call& call) {
  sort_unique(models);
  std::vector<bool> is_unchanged(index.size());
  for (const Shape& shape : ShapeSet(index.snapshot(), std::move(models), call).shapes) {
    for (const std::uint32_t model : shape.models) is_unchanged[model] = true;
  }
  return is_unchanged;
}

}  // namespace

void find_redundant(Duplicates& found, const ShapeSet& first, const ShapeSet& second) {
  for (DuplicatePair& pair : found.contained) {
    pair.file_a = FileStatus(first, first.snapshot->listing->file_of(pair.a)).file;
    pair.file_b = FileStatus(second, second.snapshot->listing->file_of(pair.b)).file;
  }
  std::vector<FileStatus> of_b;
  std::unordered_set<std::uint64_t> needed;
  std::unordered_set<std::uint32_t> with_loose_file, with_mesh;
  for (DuplicatePair& pair : found.pairs) {
    const FileStatus a(first, pair.a);
    pair.file_a = a.file;
    pair.file_b = of_b.emplace_back(second, pair.b).file;
    if (pair.group == 0) continue;
    needed.insert(a.identity);
    if (a.is_there && !a.file.is_in_archive) with_loose_file.insert(pair.group);
  }
  for (std::size_t i = 0; i < found.pairs.size(); ++i) {
    DuplicatePair& pair = found.pairs[i];
    const FileStatus& b = of_b[i];
    if (pair.group == 0 || !b.is_there || b.file.is_in_archive) continue;
    // An archive is often a download that will be deleted too, so each group keeps a loose file.
    const bool is_last_loose_file = with_loose_file.insert(pair.group).second;
    // No mesh stands in for a CAD file, and a CAD file cannot be printed or drawn as it is.
    const bool is_b_cad = is_cad(*second.snapshot, pair.b);
    const bool is_of_its_own_use = is_b_cad != is_cad(*first.snapshot, pair.a) &&
                                   (is_b_cad || with_mesh.insert(pair.group).second);
    pair.is_redundant =
        needed.insert(b.identity).second && !is_last_loose_file && !is_of_its_own_use;
    if (pair.is_redundant) found.redundant_bytes += b.freed_bytes;
  }
}

}  // namespace duplicates

std::vector<fs::path> redundant_files(const Index& index, const Duplicates& found,
                                      const Options& options) {
  const Index& other = found.against ? *found.against : index;
  std::vector<std::uint32_t> kept, removed;
  for (const DuplicatePair& pair : found.pairs) {
    if (!pair.is_redundant) continue;
    kept.push_back(pair.a);
    removed.push_back(pair.b);
  }
  return run_call(on_this_cpu(options), [&](Call& call) {
    const std::vector<bool> is_kept = duplicates::unchanged_among(index, kept, call);
    const std::vector<bool> is_there = duplicates::unchanged_among(other, removed, call);
    std::vector<fs::path> paths;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (!is_kept[kept[i]] || !is_there[removed[i]]) continue;
      fs::path path = duplicates::path_of(other.snapshot(), removed[i]);
      // The kept file may have become a link to this one.
      if (identity_of(path) != identity_of(duplicates::path_of(index.snapshot(), kept[i])))
        paths.push_back(std::move(path));
    }
    return paths;
  });
}

}  // namespace shapedex
