#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <list>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "host/mesh/model_file.h"
#include "host/runtime/stopwatch.h"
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
  std::string problem{};  ///< Why it cannot be read, if the walk already knows.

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
///
/// The walk is cut into steps, which threads take to the disk side by side. What they find is then
/// gone through in order, so the first name of a file wins whichever step ends first.
class Walker {
 public:
  explicit Walker(const Selection& selection);

  /// The next few entries, or none at the end. Any number of threads may call it at once.
  std::vector<Entry> next_batch();
  /// For one thread.
  std::optional<Entry> next();

  /// Files that are not meshes. For when the walk has ended.
  [[nodiscard]] std::uint64_t other_files() const { return other_files_; }
  [[nodiscard]] double locked_seconds() { return mutex_.seconds(); }

 private:
  struct Names {
    Place folder;
    std::vector<std::string> left;  // Last first.
    std::size_t depth;              // 0 for the paths that were named.
  };

  struct Found {
    enum Kind { kFile, kFolder, kOtherFile } kind;
    std::size_t depth;
    Entry entry;
  };

  struct Step {
    Names names;
    enum { kWaiting, kBusy, kDone } state = kWaiting;
    std::vector<Found> found{};
    std::exception_ptr failure{};
  };

  static void append_steps(Names names, std::list<Step>& steps);
  std::list<Step> run(Step& step);
  std::optional<Found> visit(const Place& place, std::size_t depth) const;
  std::optional<Names> list(Found& folder);
  std::vector<Entry> take_finished();
  void take_name_of_target(Entry& link, bool is_folder) const;
  [[nodiscard]] bool passes_over(const Place& place) const;

  const Selection* selection_;
  std::deque<Entry> batch_;  // Of `next`.

  TimedMutex mutex_;
  std::condition_variable_any changed_;
  std::list<Step> steps_;  // In the order of the walk.
  std::unordered_set<std::uint64_t> visited_;
  std::size_t deepest_wanted_ = SIZE_MAX;  // Less while inside a folder that was met before.
  std::uint64_t other_files_ = 0;
};

}  // namespace shapedex
