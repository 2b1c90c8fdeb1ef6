#include "host/index/locate.h"

#include <fmt/core.h>

#include "host/schedule/pipeline.h"

namespace shapedex {
namespace {

// Names alone prove nothing: two drives may each hold a different models/part1.stl.
bool has_moved(Catalog& catalog, const Root& root, const fs::path& folder) {
  constexpr int kSample = 8;
  int tried = 0;
  int found = 0;
  bool is_still_there = false;
  catalog.visit_models_under(root.alias, [&](const ModelRow& model) {
    const std::string path = model.name.substr(root.alias.size() + 1);
    std::error_code error;
    // A member's path fails with "not a directory" for as long as its archive exists.
    is_still_there =
        fs::exists(fs::status(root.path / path, error)) || error == std::errc::not_a_directory;
    if (is_still_there) return false;
    try {
      if (hash_of(open_model(folder, path)) == model.file_hash) ++found;
    } catch (const Error&) {
      // Not there either.
    }
    return ++tried < kSample;
  });
  return !is_still_there && 2 * found > tried;
}

void apply_alias(const IndexRequest& request, Roots& roots) {
  if (request.paths.size() != 1 || !fs::is_directory(request.paths[0])) {
    throw UsageError("an alias needs exactly one folder to stand for");
  }
  if (request.alias.find_first_of("/\r\n") != std::string::npos)
    throw UsageError("an alias cannot hold a slash or a line break");
  const fs::path folder = resolved(request.paths[0]);
  const auto place = roots.place_of(folder);
  if (place && place->path.empty() && roots[place->root].alias != request.alias) {
    throw UsageError(fmt::format("{} is in the index as '{}' already", folder.string(),
                                 roots[place->root].alias));
  }
  if (const auto root = roots.with_alias(request.alias)) {
    roots.move(*root, folder);
  } else {
    roots.add(request.alias, folder);
  }
}

}  // namespace

Selection locate(const IndexRequest& request, Catalog& catalog, Job& job) {
  const std::vector<Root> stored = catalog.roots();
  Roots roots(stored);
  if (!request.alias.empty()) apply_alias(request, roots);

  RootHistory history;
  history.has_files = [&](const std::string& name) {
    return catalog.has_models_under(name) || !catalog.skipped_under(name).empty();
  };
  std::vector<bool> is_placed(stored.size());
  history.moved_to = [&](const fs::path& folder) -> std::optional<std::size_t> {
    for (std::size_t root = 0; root < stored.size(); ++root) {
      if (is_placed[root] || !has_moved(catalog, stored[root], folder)) continue;
      is_placed[root] = true;
      return root;
    }
    return std::nullopt;
  };
  Selection selection = Selection::of(request.paths, std::move(roots), history);
  selection.exclude = request.exclude;
  selection.shard = request.shard;
  selection.shards = request.shards;

  for (std::size_t i = 0; i < selection.roots.all().size(); ++i) {
    const Root& root = selection.roots[i];
    if (i < stored.size() && root.path == stored[i].path) continue;
    if (i < stored.size())
      job.note(fmt::format("{} has moved from {} to {}", root.alias, stored[i].path.string(),
                           root.path.string()));
    catalog.put(root);
  }
  return selection;
}

}  // namespace shapedex
