#include <fmt/core.h>

#include <algorithm>

#include "host/duplicates/shape_set.h"
#include "host/mesh/formats.h"

namespace shapedex::duplicates {
namespace {

// The lower, the more preferred.
using Key = std::function<std::int64_t(std::uint32_t model)>;

bool is_by_date(std::string_view word) { return word == "newest" || word == "oldest"; }

Key key_of(const Snapshot& snapshot, const std::string& word) {
  if (is_by_date(word)) {
    return [&snapshot, sign = word == "newest" ? -1 : 1](std::uint32_t model) {
      struct stat status {};
      if (stat(snapshot.roots.path_of(file_on_disk(snapshot, model)).c_str(), &status) != 0)
        return INT64_MAX;
      return sign * (status.st_mtim.tv_sec * 1'000'000 + status.st_mtim.tv_nsec / 1000);
    };
  }
  Selection matching;
  matching.roots = snapshot.roots;
  // A bare word may also be a root's alias.
  matching.set_exclusions(std::array{word, word + "/*"});
  return [&snapshot, matching](std::uint32_t model) -> std::int64_t {
    return matching.excludes(snapshot.roots.place_of_name(snapshot.listing->names()[model])) ? 0
                                                                                             : 1;
  };
}

}  // namespace

bool is_cad(const Snapshot& snapshot, std::uint32_t model) {
  const Format* const format = format_of(snapshot.listing->name(model));
  return format != nullptr && (format->reader == Reader::kStep || format->reader == Reader::kIges);
}

void rank_by_preference(ShapeSet& set, std::span<const std::string> prefer) {
  std::vector<std::vector<std::int64_t>> keys(set.identities.size());
  for (const std::string& word : prefer) {
    const Key key = key_of(*set.snapshot, word);
    for (const Shape& shape : set.shapes) {
      for (const std::uint32_t model : shape.models) keys[model].push_back(key(model));
    }
  }
  for (const Shape& shape : set.shapes) {
    for (const std::uint32_t model : shape.models)
      keys[model].push_back(is_cad(*set.snapshot, model) ? 0 : 1);
  }
  const auto keys_of = [&](std::uint32_t model) -> const auto& { return keys[model]; };
  for (Shape& shape : set.shapes) std::ranges::stable_sort(shape.models, {}, keys_of);
  std::ranges::stable_sort(
      set.shapes, {}, [&](const Shape& shape) -> const auto& { return keys[shape.models[0]]; });
}

void check_preferences(const Snapshot& snapshot, std::span<const std::string> prefer) {
  for (const std::string& word : prefer) {
    if (is_by_date(word)) continue;
    const Key key = key_of(snapshot, word);
    std::uint32_t model = 0;
    while (!word.empty() && model < snapshot.listing->size() && key(model) != 0) ++model;
    if (word.empty() || model == snapshot.listing->size()) {
      throw UsageError(
          fmt::format("'{}' is neither newest, oldest, nor a glob that matches a model", word));
    }
  }
}

}  // namespace shapedex::duplicates
