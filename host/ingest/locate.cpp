#include "host/ingest/locate.h"

#include <fmt/core.h>

#include <set>

#include "host/ingest/drives.h"
#include "host/ingest/pipeline.h"

namespace shapedex {
namespace {

// Names alone prove nothing: two drives may each hold a different models/part1.stl.
bool has_moved(Catalog& catalog, const Root& root, const fs::path& folder) {
  constexpr std::uint64_t kSample = 16;
  const std::uint64_t step = 1 + catalog.count_models_under(root.alias) / kSample;
  std::uint64_t position = 0;
  int tried = 0;
  int found = 0;
  bool is_still_there = false;
  catalog.visit_models_under(root.alias, [&](const ModelRow& model) {
    if (position++ % step != 0) return true;
    const std::string path = model.name.substr(root.alias.size() + 1);
    is_still_there = is_on_disk(root.path / path);
    if (is_still_there) return false;
    ++tried;
    try {
      // The second half changes with the way that a format is read.
      if (hash_of(open_model(folder, path))[0] == model.file_hash[0]) ++found;
    } catch (const Error&) {
      // Not there either.
    }
    return true;
  });
  return !is_still_there && 3 * found > 2 * tried;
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

// A nightly job with --prune must survive an unplugged drive, which may leave an empty mount point.
void require_roots_present(const Selection& selection, Catalog& catalog) {
  std::vector<bool> is_used(selection.roots.all().size());
  for (const Place& start : selection.starts) is_used[start.root] = true;
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    const Root& root = selection.roots[i];
    if (!is_used[i] || !is_missing_or_empty(root.path) || !catalog.has_models_under(root.alias))
      continue;
    throw FileError(
        fmt::format("{} is missing or empty, as an unplugged drive would be, so nothing was "
                    "pruned; add --force if its files are gone for good",
                    root.path.string()));
  }
}

Location place_paths(const IndexRequest& request, Catalog& catalog, Call& call) {
  const std::vector<Root> stored = catalog.roots();
  Roots roots(stored);
  for (std::size_t root = 0; root < stored.size(); ++root) {
    // One that was moved, with a link left in its place.
    std::error_code error;
    if (fs::is_directory(stored[root].path, error)) roots.move(root, resolved(stored[root].path));
  }
  if (!request.alias.empty()) apply_alias(request, roots);

  RootHistory history;
  history.has_files = [&](const std::string& name) {
    return catalog.has_models_under(name) || !catalog.skipped_under(name).empty();
  };
  std::set<std::size_t> guessed;
  history.moved_to = [&](const fs::path& folder) -> std::optional<std::size_t> {
    for (std::size_t root = 0; root < stored.size(); ++root) {
      if (!guessed.contains(root) && has_moved(catalog, stored[root], folder))
        return *guessed.insert(root).first;
    }
    return std::nullopt;
  };
  Selection selection = Selection::of(request.paths, std::move(roots), history);

  for (std::size_t i = 0; i < selection.roots.all().size(); ++i) {
    const Root& root = selection.roots[i];
    if (i < stored.size() && root.path == stored[i].path) continue;
    if (i < stored.size()) {
      call.note(fmt::format("{} has moved from {} to {}", root.alias, stored[i].path.string(),
                            root.path.string()));
    }
    catalog.put(root);
  }
  return {std::move(selection), guessed.empty()};
}

}  // namespace

bool join_inner_roots(Catalog& catalog, const Roots& roots, const Place& folder,
                      const std::function<bool(const std::string&)>& should_join) {
  const fs::path path = roots.path_of(folder);
  const Root& outer = roots[folder.root];
  bool has_joined = false;
  for (const Root& inner : roots.all()) {
    const bool has_own_name = inner.alias.starts_with(inner.path.filename().native());
    if (inner.path == outer.path || !has_own_name || !is_within(inner.path.native(), path.native()))
      continue;
    const std::string name =
        roots.name_of({folder.root, inner.path.lexically_relative(outer.path)});
    if (!should_join(name)) continue;
    catalog.dissolve_root(inner.alias, name);
    has_joined = true;
  }
  return has_joined;
}

Location locate(const IndexRequest& request, Catalog& catalog, Call& call) {
  Location location = place_paths(request, catalog, call);
  Selection& selection = location.selection;
  bool has_joined = false;
  for (const Place& start : selection.starts) {
    has_joined |=
        join_inner_roots(catalog, selection.roots, start, [](const std::string&) { return true; });
  }
  if (has_joined) selection = place_paths(request, catalog, call).selection;
  selection.set_exclusions(request.exclude);
  selection.shard = request.shard;
  selection.shards = request.shards;
  review_drives(catalog, selection.roots, true);
  if (request.prune && !request.force) require_roots_present(selection, catalog);
  if (request.prune && !location.may_prune)
    call.note("nothing is pruned in the run that follows a move");
  recheck_early_shapes(catalog, selection, call);
  return location;
}

}  // namespace shapedex
