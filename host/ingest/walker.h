#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "host/mesh/model_file.h"
#include "host/store/selection.h"

namespace shapedex {

/// A file that a walk met, or a member of an archive.
struct Entry {
  const Roots* roots;
  Place place;
  FileKind kind = FileKind::kMesh;
  std::uint64_t size = 0;
  /// Differs once the file has changed; for a member, once its archive has. See `stamp_of`.
  std::uint64_t stamp = 0;
  std::uint64_t inode = 0;
  std::uint64_t identity = 0;  ///< See `identity_of`.
  bool is_member = false;
  bool is_gone = false;
  std::string problem;  ///< Why it cannot be read, if the walk already knows.

  [[nodiscard]] std::string name() const { return roots->name_of(place); }
  [[nodiscard]] const fs::path& root_path() const { return (*roots)[place.root].path; }
};

/// A hash of size and times. It is 0, which matches nothing, for a file so fresh that another
/// write might leave its times as they are.
std::uint64_t stamp_of(const struct stat& status);

/// Equal for the names of one file. With the times, because some network file systems give many
/// files one inode number.
std::uint64_t identity_of(const struct stat& status);
/// 0 if there is no such file.
std::uint64_t identity_of(const fs::path& path);

/// Visits each mesh and archive of a selection once, however many links lead to it, in an order
/// that depends on names alone. A link into a root takes its target's name.
class Walker {
 public:
  explicit Walker(const Selection& selection) : selection_(&selection) {}

  std::optional<Entry> next();
  /// Files so far that are not meshes.
  [[nodiscard]] std::uint64_t other_files() const { return other_files_; }

 private:
  struct Folder {
    Place place;
    std::vector<std::string> names;  // Those left, last first.
  };

  std::optional<Entry> visit(Entry entry, bool was_named);
  std::optional<Entry> enter(Entry folder);
  void take_name_of_target(Entry& link, bool is_folder) const;
  [[nodiscard]] bool passes_over(const Place& place) const;

  const Selection* selection_;
  std::size_t next_start_ = 0;
  std::vector<Folder> open_;
  std::unordered_set<std::uint64_t> visited_;
  std::uint64_t other_files_ = 0;
};

}  // namespace shapedex
