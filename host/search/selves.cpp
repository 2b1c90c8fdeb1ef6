#include "host/search/selves.h"

#include <algorithm>

namespace shapedex {
namespace {

// After a merge, roots may lie inside each other, so any of them may have named the file.
std::string name_in(const Snapshot& index, const fs::path& file) {
  for (const Root& root : index.roots.all()) {
    if (!is_within(file.native(), root.path.native())) continue;
    std::string name = root.alias + '/' + file.lexically_relative(root.path).native();
    if (std::ranges::binary_search(index.listing->names(), name)) return name;
  }
  return "-";
}

}  // namespace

std::vector<std::string> selves_in(const Snapshot& other, const Snapshot& own,
                                   std::span<const std::string> names) {
  std::vector<std::string> selves;
  selves.reserve(names.size());
  for (const std::string& name : names)
    selves.push_back(name_in(other, own.roots.path_of(own.roots.place_of_name(name))));
  return selves;
}

}  // namespace shapedex
