#include "host/store/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "host/io/hash.h"
#include "host/io/sequences.h"
#include "host/mesh/model_file.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

fs::path without_trailing_slash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

// As the user spelt it, which for a link is not its target's name.
std::string alias_for(const fs::path& folder) {
  const std::string name =
      without_trailing_slash(fs::absolute(folder).lexically_normal()).filename();
  return name.empty() ? "root" : name;
}

class Resolver {
 public:
  Resolver(Roots known, const RootHistory& history)
      : roots_(std::move(known)), history_(&history) {}

  void add(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      folders_.emplace(resolved(path).native() + '/', alias_for(path));
      return;
    }
    // A link to a file keeps its own name. Lists name few folders, so each is resolved once.
    const fs::path absolute = without_trailing_slash(fs::absolute(path));
    auto [parent, is_new] = parents_.try_emplace(absolute.parent_path());
    if (is_new) parent->second = resolved(parent->first);
    files_.push_back((parent->second / absolute.filename()).native());
  }

  Selection finish() {
    std::string outer;
    for (const auto& [with_slash, alias] : folders_) {
      if (!outer.empty() && with_slash.starts_with(outer)) continue;
      outer = with_slash;
      add_folder(without_trailing_slash(with_slash), alias);
    }
    std::erase_if(files_, [&](const std::string& file) {
      return std::ranges::any_of(walked_,
                                 [&](const auto& folder) { return is_within(file, folder); });
    });
    add_files();
    sort_unique(starts_);
    return {std::move(roots_), std::move(starts_), {}};
  }

 private:
  void add_folder(const fs::path& folder, const std::string& alias) {
    walked_.push_back(folder);
    const std::optional<Place> place = roots_.place_of(folder);
    // A root that one loose file brought in does not claim every folder beside that file.
    if (place && (place->path.empty() || history_->has_files(roots_.name_of(*place)))) {
      starts_.push_back(*place);
    } else {
      starts_.push_back({root_for(folder, alias), ""});
    }
  }

  std::size_t root_for(const fs::path& folder, const std::string& alias) {
    const auto moved = history_->moved_to(folder);
    if (moved) roots_.move(*moved, folder);
    return moved ? *moved : roots_.add(alias, folder);
  }

  void add_files() {
    std::optional<fs::path> common;
    std::optional<std::string> absent;
    bool any_found = !starts_.empty();
    for (const std::string& file : files_) {
      const std::optional<Place> place = roots_.place_of(file);
      std::error_code ignored;
      const bool found = fs::exists(fs::symlink_status(file, ignored)) ||
                         (place && history_->has_files(roots_.name_of(*place)));
      any_found = any_found || found;
      if (!found && !absent) absent = file;
      if (place) continue;
      if (!common) common = fs::path(file).parent_path();
      while (!is_within(file, common->native())) common = common->parent_path();
    }
    // One stale line in a long list is a file to skip; a job with nothing to do is a mistake.
    if (absent && !any_found) {
      if (std::error_code ignored; fs::exists(without_label(*absent), ignored))
        throw UsageError(*absent +
                         " names a part, but only whole files and folders are taken here");
      throw FileError(*absent + " does not exist");
    }
    if (common) root_for(*common, alias_for(*common));
    for (const std::string& file : files_) starts_.push_back(*roots_.place_of(file));
  }

  Roots roots_;
  const RootHistory* history_;
  std::map<std::string, std::string> folders_;  // With a slash, so that each sorts before its own.
  std::map<fs::path, fs::path> parents_;
  std::vector<std::string> files_;
  std::vector<std::string> walked_;
  std::vector<Place> starts_;
};

}  // namespace

fs::path resolved(const fs::path& path) {
  return without_trailing_slash(fs::weakly_canonical(fs::absolute(path)));
}

bool is_within(std::string_view inner, std::string_view outer) {
  return inner.starts_with(outer) &&
         (inner.size() == outer.size() || inner[outer.size()] == '/' || outer == "/");
}

std::optional<std::size_t> Roots::with_alias(std::string_view alias) const {
  const auto found = std::ranges::find(list_, alias, &Root::alias);
  return found == list_.end() ? std::nullopt : std::optional<std::size_t>(found - list_.begin());
}

std::optional<Place> Roots::place_of(const fs::path& path) const {
  std::optional<Place> best;
  for (std::size_t root = 0; root < list_.size(); ++root) {
    const std::string& folder = list_[root].path.native();
    if (!is_within(path.native(), folder)) continue;
    std::string below = path.native().substr(folder.size());
    if (below.starts_with('/')) below.erase(0, 1);
    if (!best || below.size() < best->path.size()) best = Place{root, std::move(below)};
  }
  return best;
}

Place Roots::place_of_name(std::string_view name) const {
  const std::size_t slash = name.find('/');
  const auto root = with_alias(name.substr(0, slash));
  if (!root || slash == std::string_view::npos)
    throw DataError(fmt::format("the model {} has no root", name));
  return {*root, std::string(name.substr(slash + 1))};
}

std::string Roots::name_of(const Place& place) const {
  return list_[place.root].alias + (place.path.empty() ? "" : "/") + place.path;
}

fs::path Roots::path_of(const Place& place) const {
  const std::string& folder = list_[place.root].path.native();
  return folder + (place.path.empty() || folder == "/" ? "" : "/") + place.path;
}

std::size_t Roots::add(const std::string& alias, fs::path path) {
  std::string free = alias;
  for (int number = 2; with_alias(free); ++number) free = fmt::format("{}-{}", alias, number);
  list_.push_back({std::move(free), std::move(path)});
  return list_.size() - 1;
}

Selection Selection::of(std::span<const fs::path> paths, Roots known, const RootHistory& history) {
  Resolver resolver(std::move(known), history);
  for (const fs::path& path : paths) resolver.add(path);
  return resolver.finish();
}

void Selection::set_exclusions(std::span<const std::string> globs) {
  for (std::string glob : globs) {
    if (glob.ends_with('/')) glob.pop_back();
    if (glob.find('/') != std::string::npos) exclude.push_back(resolved(glob));
    if (!glob.starts_with('/')) exclude.push_back(glob);
  }
  // Names such as "[a]_clip.stl" are common, so brackets also stand for themselves.
  for (const std::string& glob : std::vector(exclude)) {
    std::string literal;
    for (const char c : glob) {
      if (c == '[' && !literal.ends_with('\\')) literal += '\\';
      literal += c;
    }
    if (literal != glob) exclude.push_back(literal);
  }
}

bool Selection::excludes(const Place& place) const {
  return std::any_of(exclude.begin(), exclude.end(), [&](const std::string& glob) {
    if (glob.starts_with('/'))
      return fnmatch(glob.c_str(), roots.path_of(place).c_str(), FNM_LEADING_DIR) == 0;
    // Without a slash, a glob is for one file's or folder's name below the root.
    const bool is_path = glob.find('/') != std::string::npos;
    const std::string text = is_path ? roots.name_of(place) : place.path;
    const int flags = FNM_LEADING_DIR | (is_path ? 0 : FNM_PATHNAME);
    for (std::size_t start = 0; start < text.size();
         start = std::min(text.find('/', start), text.size()) + 1) {
      if (fnmatch(glob.c_str(), text.c_str() + start, flags) == 0) return true;
    }
    return false;
  });
}

bool Selection::in_shard(std::string_view name) const {
  return shards == 1 || short_hash(name) % shards == shard;
}

}  // namespace shapedex
