// An index's SQLite catalogue. docs/internals/index-format.md describes the tables.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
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

/// Its parts lie in the rows that follow it, in the same segment.
struct ShapeRow {
  Slot slot = 0;
  ContentHash hash{};
  Size size{};  ///< Without area if format 1 stored the shape.
  std::uint64_t parts = 0;
};

struct PartRow {
  Slot slot = 0;
  std::uint64_t position = 0;  ///< How far its slot lies behind that of its file's shape.
  std::string label;
  std::uint64_t count = 0;
  std::array<double, 3> centre{};
  Size size{};
};

/// A model with its shape.
struct ListedRow {
  std::string name;
  Slot slot = 0;
  ContentHash contents{};  ///< Its hash when it was indexed, with its companions.
  Size size{};
  std::uint64_t parts = 0;
};

struct SkippedRow {
  std::string name;
  std::uint64_t stamp = 0;  ///< 0 to try again whatever the file's.
  std::string cause;
};

struct ArchiveRow {
  std::string name;
  std::uint64_t stamp = 0;  ///< When it was last read to its end.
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
  /// For writing. It brings an earlier format up to date, and makes an index with this recipe in a
  /// folder that has none.
  Catalog(const fs::path& folder, const Encoder& if_new);

  static fs::path path_in(const fs::path& folder) { return folder / "catalog.sqlite"; }
  /// False also for one whose making was cut short.
  static bool exists(const fs::path& folder);

  void commit();
  /// Commits, and gives unused pages back.
  void shrink();
  /// What SQLite finds wrong, if anything.
  std::optional<std::string> find_damage();

  [[nodiscard]] std::uint64_t format() const { return format_; }
  Recipe recipe();
  bool has_parts();
  /// Has files described with their parts from now on, those that it holds too.
  void start_parts();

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

  ShapeRow shape(Slot slot);
  std::vector<ShapeRow> shapes_in(std::uint64_t segment);
  /// Those of its rows that shapes and parts use.
  std::uint64_t rows_in_use(std::uint64_t segment);
  void visit_shapes(const std::function<bool(ShapeRow&)>& visit);
  std::vector<PartRow> parts_of(const ShapeRow& shape);
  /// Of all models, so those of copies count again.
  std::uint64_t count_parts();
  void put(std::span<const ShapeRow> shapes, std::span<const PartRow> parts);
  void move_shape(const ShapeRow& shape, Slot to);
  void drop_unused_shapes();

  /// Whether `test` holds for the name of any model whose shape has no size.
  bool any_unmeasured_model(const std::function<bool(const std::string&)>& test);
  void put_size(Slot slot, const Size& size);
  /// Has each model of a shape described again when a run meets it. Until then it keeps the shape.
  void outdate(Slot slot);

  std::optional<ModelRow> find_model(std::string_view name);
  /// A few at most: some network file systems give all their files one number.
  std::vector<std::string> models_with_inode(std::uint64_t inode);
  std::uint64_t count_models_under(std::string_view name);
  bool has_models_under(std::string_view name);
  /// In name order, for as long as `visit` returns true.
  void visit_models_under(std::string_view name, const std::function<bool(ModelRow&)>& visit);
  /// In name order.
  void visit_listed(const std::function<bool(ListedRow&)>& visit);
  void put(std::span<const ModelRow> models);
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

  void visit_archives(const std::function<bool(ArchiveRow&)>& visit);
  void put_archive(std::string_view name, std::uint64_t stamp);
  /// Has any archive that holds this name read again, for when the member's row goes.
  void forget_archives_above(std::string_view name);

 private:
  void read_format();
  bool has_table(std::string_view name);

  fs::path folder_;
  Database database_;
  std::uint64_t format_ = 0;
};

}  // namespace shapedex
