// An index's SQLite catalogue. docs/index-format.md describes the tables.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/descriptor/encoder.h"
#include "host/segments/segment.h"
#include "host/store/database.h"
#include "shapedex/index.h"

namespace shapedex {

// The members of these rows are in the order of their tables' columns.

struct ModelRow {
  std::string name;
  Slot slot = 0;
  std::uint64_t stamp = 0;  ///< Of the file and its companions.
  std::uint64_t inode = 0;
  ContentHash file_hash{};
  std::string companions;  ///< Paths below the root, one to a line.
};

struct SkippedRow {
  std::string name;
  std::uint64_t stamp = 0;  ///< 0 to try again whatever the file's.
  std::string cause;
};

/// A file system that was mounted at a folder when models were found below it.
struct DriveRow {
  fs::path folder;
  std::uint64_t id = 0;

  bool operator==(const DriveRow&) const = default;
};

inline constexpr std::string_view kLostToDamage = "its descriptor was damaged; index it again";

/// Always inside a transaction, so all reads see one state and no change lasts before `commit`.
/// "Under" a name means that name itself and all below it; under "" is everything.
class Catalog {
 public:
  /// Throws unless the folder holds an index that this release can read.
  explicit Catalog(const fs::path& folder);
  /// Also takes a folder in which an index has yet to be made, and makes it with this recipe.
  Catalog(const fs::path& folder, const Encoder& if_new);

  static fs::path path_in(const fs::path& folder) { return folder / "catalog.sqlite"; }
  /// False also for one whose making was cut short.
  static bool exists(const fs::path& folder);

  void commit();
  /// Commits, and gives unused pages back.
  void shrink();
  /// What SQLite finds wrong, if anything.
  std::optional<std::string> find_damage();

  Recipe recipe();
  std::vector<Root> roots();
  void put(const Root& root);
  /// Removes a root, and starts the names of its files with `prefix` instead.
  void dissolve_root(std::string_view alias, std::string_view prefix);
  void drop_empty_roots();

  std::vector<DriveRow> drives();
  void put(const DriveRow& drive);
  void drop(const DriveRow& drive);

  std::vector<SegmentInfo> segments();
  void put(const SegmentInfo& segment);
  /// Its models, if it still has any, become skipped files.
  void drop_segment(std::uint64_t id);

  std::optional<Slot> find_shape(const ContentHash& hash);
  ContentHash shape_hash(Slot slot);
  std::vector<Slot> shapes_in(std::uint64_t segment);
  void put_shape(Slot slot, const ContentHash& hash);
  void move_shape(Slot from, Slot to);
  void drop_unused_shapes();

  /// Whether a shape is from the first release, and still awaits `recheck_early_shapes`.
  bool is_unchecked(const ContentHash& shape);
  /// Whether `test` holds for the name of any model with such a shape.
  bool any_unchecked_model(const std::function<bool(const std::string&)>& test);
  void put_unchecked(const ContentHash& shape);
  void drop_unchecked(const ContentHash& shape);
  /// Has each model of a shape described again when a run meets it. Until then it keeps the shape.
  void outdate(const ContentHash& shape);

  std::optional<ModelRow> find_model(std::string_view name);
  /// A few at most: some network file systems give all their files one number.
  std::vector<std::string> models_with_inode(std::uint64_t inode);
  std::uint64_t count_models_under(std::string_view name);
  bool has_models_under(std::string_view name);
  /// In name order, for as long as `visit` returns true.
  void visit_models_under(std::string_view name, const std::function<bool(ModelRow&)>& visit);
  void put(const ModelRow& model);
  void drop_model(std::string_view name);
  /// If a model under `root` got this slot since the last finished run, counts it as old.
  bool take_newcomer(Slot slot, std::string_view root);
  void finish_run();

  /// Of the Listing file that was written since the models and segments last changed, if any.
  std::optional<std::uint64_t> listing_checksum();
  void put_listing_checksum(std::uint64_t checksum);

  std::vector<SkippedRow> skipped_under(std::string_view name);
  void put(const SkippedRow& skipped);
  void drop_skipped(std::string_view name);

  /// The stamp that an archive had when it was last read to its end.
  std::optional<std::uint64_t> archive_stamp(std::string_view name);
  void put_archive(std::string_view name, std::uint64_t stamp);
  /// Has any archive that holds this name read again, for when the member's row goes.
  void forget_archives_above(std::string_view name);

 private:
  void check_format();
  bool has_table(std::string_view name);

  fs::path folder_;
  Database database_;
};

}  // namespace shapedex
