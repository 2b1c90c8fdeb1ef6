#include "host/store/same_files.h"

#include <algorithm>

namespace shapedex {
namespace {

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

std::vector<std::string> same_files_in(const Snapshot& other, const Snapshot& own,
                                       std::span<const std::string> names) {
  std::vector<std::string> found;
  found.reserve(names.size());
  for (const std::string& name : names)
    found.push_back(name_in(other, own.roots.path_of(own.roots.place_of_name(name))));
  return found;
}

}  // namespace shapedex
