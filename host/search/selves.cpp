#include "host/search/selves.h"

#include <string_view>
#include <unordered_map>

namespace shapedex {

std::vector<std::string> selves_in(const Snapshot& other, const Snapshot& own,
                                   std::span<const std::string> names) {
  const auto path_of = [](const Snapshot& index, const std::string& name) {
    return index.roots.path_of(index.roots.place_of_name(name)).native();
  };
  std::unordered_map<std::string, std::string_view> by_path;
  for (const std::string& name : other.listing->names())
    by_path.emplace(path_of(other, name), name);
  std::vector<std::string> selves;
  selves.reserve(names.size());
  for (const std::string& name : names) {
    const auto found = by_path.find(path_of(own, name));
    selves.emplace_back(found == by_path.end() ? "-" : found->second);
  }
  return selves;
}

}  // namespace shapedex
