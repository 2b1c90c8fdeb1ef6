#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapedex/mesh.h"
#include "shapedex/options.h"
#include "shapedex/recipe.h"

namespace shapedex {

/// Which files to index, and how.
struct IndexRequest {
  std::vector<std::filesystem::path> paths;  ///< Files and folders.
  std::vector<std::string> exclude;          ///< Globs for a name, a path or one part of it.
  /// By default the index's own, or for a new one `Recipe::standard()`.
  std::optional<Recipe> recipe;
  /// The name of the one folder in `paths`. An alias that the index knows is pointed there.
  std::string alias;
  bool prune = false;  ///< Drop the models, under `paths`, whose files are gone.
  bool force = false;  ///< Prune even what looks like an unplugged drive.
  unsigned shard = 0;  ///< Take one of `shards` disjoint parts of the files, counted from 0.
  unsigned shards = 1;
  std::function<void(std::string_view name)> missing;  ///< Gets each model whose file is gone.
  /// Also describes the parts of each file that holds several. An index remembers this.
  bool parts = false;
  /// Also describes single views of each model, to find it from a scan. It is part of the recipe.
  bool views = false;
};

/// Seconds, added up over the threads.
struct StageTimes {
  double walk = 0, read = 0, parse = 0, describe = 0, commit = 0;
};

/// Seconds of work that more threads cannot share. The first three overlap with all else, so a run
/// takes at least the longest of them, and then `alone`.
struct SerialTimes {
  double feed = 0;    ///< Under the locks of the walk and of the queue of files.
  double gather = 0;  ///< Under the writer's lock.
  double commit = 0;  ///< Of processor time, on the thread that commits.
  double alone = 0;   ///< Of processor time, before the first file and after the last.
};

struct IndexSummary {
  std::uint64_t models = 0;  ///< In the index afterwards.
  std::uint64_t described = 0;
  std::uint64_t copies = 0;  ///< New or changed files whose contents were known already.
  std::uint64_t unchanged = 0;
  std::uint64_t renamed = 0;  ///< Of the copies.
  std::uint64_t skipped = 0;
  std::uint64_t missing = 0;
  std::uint64_t pruned = 0;
  std::uint64_t other_files = 0;  ///< Not meshes, and passed over.
  std::uint64_t triangles = 0;    ///< Of the described models.
  StageTimes times;
  SerialTimes serial{};
  std::uint64_t parts = 0;  ///< In the index afterwards, beside the models.
};

/// Creates an index or brings it up to date. Work is committed as it goes, so after any failure the
/// index is whole and another call finishes the job.
IndexSummary update_index(const std::filesystem::path& folder, const IndexRequest& request,
                          const Options& options = {});

/// Adds the parts, which must share one recipe, to an index that is created if need be. Returns the
/// number of models in it.
std::uint64_t merge_indexes(std::span<const std::filesystem::path> parts,
                            const std::filesystem::path& folder, const Options& options = {});

struct SkippedFile {
  std::string name;
  std::string cause;
};

struct Root {
  std::string alias;
  std::filesystem::path path;
};

/// Where a part is.
struct PartPlace {
  std::uint32_t file;            ///< The model that holds it.
  std::uint32_t count;           ///< Of its instances there.
  std::array<double, 3> centre;  ///< Of the first, in the file's coordinates.
};

struct Snapshot;

/// An index as it stood when it was opened, whatever a writer does afterwards. Models are numbered
/// in the byte order of their names. The parts of files come after them, file by file; only
/// searches and `duplicates` look at those. Copies share their data.
class Index {
 public:
  /// Takes no time for each model.
  explicit Index(const std::filesystem::path& folder);

  /// Whether the path is an index, sound or not.
  static bool exists(const std::filesystem::path& folder);

  /// Of whole files.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t part_count() const;
  /// Whether it was made with `IndexRequest::parts`.
  [[nodiscard]] bool has_parts() const;

  /// These three take a part's number too.
  [[nodiscard]] std::string_view name(std::size_t model) const;
  /// None for a whole file.
  [[nodiscard]] std::optional<PartPlace> part(std::size_t model) const;
  /// None if the index is of format 1, until `update_index` has met the file again.
  [[nodiscard]] std::optional<Size> size_of(std::size_t model) const;

  /// Of whole files. The first call copies every name, which `name` does not.
  [[nodiscard]] std::span<const std::string> names() const;
  [[nodiscard]] const Recipe& recipe() const;
  [[nodiscard]] std::span<const Root> roots() const;
  [[nodiscard]] std::span<const SkippedFile> skipped() const;

  /// Writes descriptors, poses and names for NumPy. Replaces only an earlier export.
  void export_to(const std::filesystem::path& folder, const Options& options = {}) const;

  /// For the library's own use.
  [[nodiscard]] const Snapshot& snapshot() const { return *snapshot_; }

 private:
  std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace shapedex
