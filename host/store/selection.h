// Which files a job covers, and the roots that give them their names.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/file.h"
#include "shapedex/index.h"

namespace shapedex {

/// A file or folder, by a root's number and the path below it, which is empty for the root itself.
struct Place {
  std::size_t root;
  std::string path;

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Roots {
 public:
  Roots() = default;
  explicit Roots(std::vector<Root> known) : list_(std::move(known)) {}

  [[nodiscard]] std::span<const Root> all() const { return list_; }
  const Root& operator[](std::size_t root) const { return list_[root]; }
  [[nodiscard]] std::optional<std::size_t> with_alias(std::string_view alias) const;

  /// In the deepest root that holds this canonical path.
  [[nodiscard]] std::optional<Place> place_of(const fs::path& path) const;
  [[nodiscard]] Place place_of_name(std::string_view name) const;
  [[nodiscard]] std::string name_of(const Place& place) const;
  [[nodiscard]] fs::path path_of(const Place& place) const;

  /// A taken alias gets a number: "models-2".
  std::size_t add(const std::string& alias, fs::path path);
  void move(std::size_t root, fs::path path) { list_[root].path = std::move(path); }

 private:
  std::vector<Root> list_;
};

/// What an index knows that bears on a new path's root.
struct RootHistory {
  /// Whether any file is stored at or below this name.
  std::function<bool(const std::string& name)> has_files = [](const std::string&) { return false; };
  /// The root, if any, that has been moved to this folder.
  std::function<std::optional<std::size_t>(const fs::path&)> moved_to = [](const fs::path&) {
    return std::nullopt;
  };
};

struct Selection {
  Roots roots;
  std::vector<Place> starts;  ///< Sorted, none inside another. One may be gone from the disk.
  std::vector<std::string> exclude;
  unsigned shard = 0;
  unsigned shards = 1;

  /// Each folder becomes a root unless one holds it already; loose files share the deepest folder
  /// that holds them all. A path that is neither on the disk nor in the history is a FileError.
  static Selection of(std::span<const fs::path> paths, Roots known = {},
                      const RootHistory& history = {});

  /// A glob with a slash is for the end of a name, or for a path from the current folder.
  void set_exclusions(std::span<const std::string> globs);
  [[nodiscard]] bool excludes(const Place& place) const;
  [[nodiscard]] bool in_shard(std::string_view name) const;
};

/// Absolute, with links resolved as far as the path exists, and no trailing slash.
fs::path resolved(const fs::path& path);

/// Whether `inner` is `outer` or lies below it. Takes names, or paths that are `resolved`.
bool is_within(std::string_view inner, std::string_view outer);

}  // namespace shapedex
