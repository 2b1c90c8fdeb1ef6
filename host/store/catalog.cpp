#include "host/store/catalog.h"

#include <fmt/core.h>

#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::uint64_t kApplicationId = 0x53484458;  // "SHDX"
constexpr std::uint64_t kFormatVersion = 2;
static_assert(sizeof(Size) == 48, "the index format depends on it");

// A new index starts as format 1 too, and takes the same steps as a stored one.
constexpr const char* kSchema = R"(
CREATE TABLE settings(recipe TEXT NOT NULL, finished_runs INTEGER NOT NULL);
CREATE TABLE fields(position INTEGER PRIMARY KEY, name TEXT NOT NULL, bytes INTEGER NOT NULL);
CREATE TABLE roots(alias TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE segments(id INTEGER PRIMARY KEY, rows INTEGER NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE shapes(slot INTEGER PRIMARY KEY, hash BLOB NOT NULL);
CREATE TABLE models(name TEXT PRIMARY KEY, slot INTEGER NOT NULL, stamp INTEGER NOT NULL,
  inode INTEGER NOT NULL, hash BLOB NOT NULL, companions TEXT NOT NULL, run INTEGER NOT NULL)
  WITHOUT ROWID;
CREATE INDEX models_by_slot ON models(slot, run);
CREATE INDEX models_by_inode ON models(inode) WHERE inode != 0;
CREATE TABLE skipped(name TEXT PRIMARY KEY, stamp INTEGER NOT NULL, cause TEXT NOT NULL)
  WITHOUT ROWID;
CREATE TABLE archives(name TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;
)";

// Triggers, so that no writer can change what is listed and leave the listing standing.
constexpr const char* kListingSchema = R"(
CREATE TRIGGER IF NOT EXISTS model_added AFTER INSERT ON models BEGIN DELETE FROM listing; END;
CREATE TRIGGER IF NOT EXISTS model_dropped AFTER DELETE ON models BEGIN DELETE FROM listing; END;
CREATE TRIGGER IF NOT EXISTS model_changed AFTER UPDATE OF name, slot, hash, companions ON models
  BEGIN DELETE FROM listing; END;
CREATE TRIGGER IF NOT EXISTS segment_dropped AFTER DELETE ON segments
  BEGIN DELETE FROM listing; END;
)";

// The table of shapes is made anew to lose its index of hashes: writers keep those in memory, since
// a commit would otherwise rewrite most of that index's pages.
constexpr const char* kToFormat2 = R"(
CREATE TABLE IF NOT EXISTS drives(folder TEXT, id INTEGER, PRIMARY KEY(folder, id)) WITHOUT ROWID;
DROP TABLE IF EXISTS unchecked;
CREATE TABLE IF NOT EXISTS listing(checksum INTEGER NOT NULL);
DELETE FROM listing;
ALTER TABLE settings ADD COLUMN parts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shapes RENAME TO earlier_shapes;
CREATE TABLE shapes(slot INTEGER PRIMARY KEY, hash BLOB NOT NULL, size BLOB, parts INTEGER NOT NULL);
INSERT INTO shapes SELECT slot, hash, NULL, 0 FROM earlier_shapes;
DROP TABLE earlier_shapes;
CREATE INDEX unmeasured ON shapes(slot) WHERE size IS NULL;
CREATE TABLE parts(slot INTEGER PRIMARY KEY, position INTEGER NOT NULL, label TEXT NOT NULL,
  count INTEGER NOT NULL, centre BLOB NOT NULL, size BLOB NOT NULL);
PRAGMA user_version = 2;
)";

// A reader changes nothing on the disk. These hide the stored tables of the same names.
constexpr const char* kFormat1AsFormat2 = R"(
CREATE TEMP VIEW settings AS SELECT *, 0 AS parts FROM main.settings;
CREATE TEMP VIEW shapes AS SELECT *, NULL AS size, 0 AS parts FROM main.shapes;
)";

// The names below one lie between these two: '0' follows '/', and no name starts with a slash.
std::string first_below(std::string_view name) {
  return name.empty() ? "" : std::string(name) + '/';
}
std::string end_below(std::string_view name) {
  return name.empty() ? "\xFF\xFF" : std::string(name) + '0';
}

fs::path existing_catalog(const fs::path& folder) {
  if (!fs::exists(folder)) throw FileError(folder.string() + " does not exist");
  if (!fs::exists(Catalog::path_in(folder)))
    throw DataError(folder.string() + " is not a shapedex index");
  return Catalog::path_in(folder);
}

bool is_blank(Database& database) {
  return database.run("SELECT count(*) FROM sqlite_master") == 0;
}

}  // namespace

Catalog::Catalog(const fs::path& folder)
    : folder_(folder), database_(existing_catalog(folder), false) {
  database_.script("PRAGMA temp_store = MEMORY; BEGIN");
  read_format();
  if (format_ == 1) database_.script(kFormat1AsFormat2);
}

Catalog::Catalog(const fs::path& folder, const Encoder& if_new)
    : folder_(folder), database_(path_in(folder), true) {
  // A commit is the journal's removal, which only EXTRA syncs. Without that, a power cut could
  // bring back a catalogue that lists segments deleted since.
  database_.script("PRAGMA synchronous = EXTRA; PRAGMA cache_size = -8192; BEGIN");
  if (is_blank(database_)) {
    database_.script(kSchema);
    database_.script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 1", kApplicationId).c_str());
    database_.run("INSERT INTO settings VALUES(?, 0)", if_new.recipe().toml());
    for (std::size_t i = 0; i < if_new.stored_fields().size(); ++i) {
      database_.run("INSERT INTO fields VALUES(?, ?, ?)", i, if_new.stored_fields()[i].name,
                    if_new.stored_fields()[i].bytes);
    }
  }
  read_format();
  if (format_ == 1) {
    database_.script(kToFormat2);
    format_ = 2;
  }
}

bool Catalog::exists(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_regular_file(path_in(folder), error)) return false;
  Database database(path_in(folder), false);
  return !is_blank(database);
}

void Catalog::read_format() {
  if (is_blank(database_))
    throw DataError(folder_.string() + " is an index that holds nothing yet");
  if (database_.run("PRAGMA application_id") != kApplicationId) {
    throw DataError(folder_.string() + " is not a shapedex index");
  }
  format_ = *database_.run("PRAGMA user_version");
  if (format_ < 1 || format_ > kFormatVersion) {
    throw DataError(fmt::format("{} has index format {}, which needs a newer shapedex",
                                folder_.string(), format_));
  }
}

void Catalog::commit() { database_.script("COMMIT; BEGIN"); }

void Catalog::shrink() { database_.script("COMMIT; VACUUM; BEGIN"); }

std::optional<std::string> Catalog::find_damage() {
  const auto verdict = database_.run<std::string>("PRAGMA integrity_check(1)");
  return verdict == "ok" ? std::nullopt : std::optional(verdict.value_or(""));
}

Recipe Catalog::recipe() {
  const auto text = database_.run<std::string>("SELECT recipe FROM settings");
  return Recipe::parse(text.value_or(""), "the recipe of " + folder_.string());
}

bool Catalog::has_parts() { return database_.run("SELECT parts FROM settings") == 1; }

void Catalog::start_parts() {
  if (has_parts()) return;
  database_.script(
      "UPDATE settings SET parts = 1; UPDATE shapes SET hash = randomblob(16); "
      "UPDATE models SET stamp = 0; DELETE FROM archives");
}

std::vector<Root> Catalog::roots() {
  return database_.all<Root>("SELECT alias, path FROM roots ORDER BY alias");
}

void Catalog::put(const Root& root) {
  database_.run("REPLACE INTO roots VALUES(?, ?)", root.alias, root.path.native());
}

void Catalog::dissolve_root(std::string_view alias, std::string_view prefix) {
  // As blobs, since names need not be UTF-8.
  for (const char* rename : {"UPDATE OR REPLACE models SET name = ? || substr(CAST(name AS BLOB), "
                             "?) WHERE name >= ? AND name < ?",
                             "UPDATE OR REPLACE skipped SET name = ? || substr(CAST(name AS BLOB), "
                             "?) WHERE name >= ? AND name < ?"}) {
    database_.run(rename, prefix, alias.size() + 1, first_below(alias), end_below(alias));
  }
  drop_skipped(alias);
  database_.run("DELETE FROM archives WHERE name >= ? AND name < ?", first_below(alias),
                end_below(alias));
  database_.run("DELETE FROM roots WHERE alias = ?", alias);
}

void Catalog::drop_empty_roots() {
  for (const Root& root : roots()) {
    if (!has_models_under(root.alias) && skipped_under(root.alias).empty())
      dissolve_root(root.alias, "");
  }
}

bool Catalog::has_table(std::string_view name) {
  return database_.run("SELECT 1 FROM sqlite_master WHERE name = ?", name).has_value();
}

std::vector<DriveRow> Catalog::drives() {
  if (!has_table("drives")) return {};
  return database_.all<DriveRow>("SELECT folder, id FROM drives");
}

void Catalog::put(const DriveRow& drive) {
  database_.run("INSERT OR IGNORE INTO drives VALUES(?, ?)", drive.folder.native(), drive.id);
}

void Catalog::drop(const DriveRow& drive) {
  database_.run("DELETE FROM drives WHERE folder = ? AND id = ?", drive.folder.native(), drive.id);
}

std::vector<SegmentInfo> Catalog::segments() {
  return database_.all<SegmentInfo>("SELECT id, rows, checksum FROM segments ORDER BY id");
}

void Catalog::put(const SegmentInfo& segment) {
  database_.run("INSERT INTO segments VALUES(?, ?, ?)", segment.id, segment.rows, segment.checksum);
}

void Catalog::drop_segment(std::uint64_t id) {
  const Slot first = slot_of(id, 0);
  const Slot end = slot_of(id + 1, 0);
  if (database_.run("SELECT 1 FROM models WHERE slot >= ? AND slot < ?", first, end)) {
    database_.run("REPLACE INTO skipped SELECT name, 0, ? FROM models WHERE slot >= ? AND slot < ?",
                  kLostToDamage, first, end);
    database_.run("DELETE FROM models WHERE slot >= ? AND slot < ?", first, end);
    database_.run("DELETE FROM archives");
  }
  database_.run("DELETE FROM shapes WHERE slot >= ? AND slot < ?", first, end);
  database_.run("DELETE FROM parts WHERE slot >= ? AND slot < ?", first, end);
  database_.run("DELETE FROM segments WHERE id = ?", id);
}

ShapeRow Catalog::shape(Slot slot) {
  const auto shape = database_.run<ShapeRow>("SELECT * FROM shapes WHERE slot = ?", slot);
  if (!shape) throw DataError(path_in(folder_).string() + " is damaged: a model has no shape");
  return *shape;
}

std::vector<ShapeRow> Catalog::shapes_in(std::uint64_t segment) {
  return database_.all<ShapeRow>("SELECT * FROM shapes WHERE slot >= ? AND slot < ? ORDER BY slot",
                                 slot_of(segment, 0), slot_of(segment + 1, 0));
}

std::uint64_t Catalog::rows_in_use(std::uint64_t segment) {
  return *database_.run("SELECT sum(1 + parts) FROM shapes WHERE slot >= ? AND slot < ?",
                        slot_of(segment, 0), slot_of(segment + 1, 0));
}

void Catalog::visit_shapes(const std::function<bool(ShapeRow&)>& visit) {
  database_.each(visit, "SELECT slot, hash, NULL, parts FROM shapes");
}

std::vector<PartRow> Catalog::parts_of(const ShapeRow& shape) {
  if (shape.parts == 0) return {};
  auto parts =
      database_.all<PartRow>("SELECT * FROM parts WHERE slot > ? AND slot <= ? ORDER BY slot",
                             shape.slot, shape.slot + shape.parts);
  if (parts.size() != shape.parts)
    throw DataError(path_in(folder_).string() + " is damaged: a model has lost a part");
  return parts;
}

std::uint64_t Catalog::count_parts() {
  if (!has_parts()) return 0;
  return *database_.run("SELECT sum(parts) FROM models CROSS JOIN shapes USING(slot)");
}

// Without OR ROLLBACK, a statement of several rows keeps a journal of its own.
void Catalog::put(std::span<const ShapeRow> shapes, std::span<const PartRow> parts) {
  database_.insert("INSERT OR ROLLBACK INTO shapes VALUES", "(?, ?, nullif(?, zeroblob(48)), ?)",
                   "", shapes);
  database_.insert("INSERT OR ROLLBACK INTO parts VALUES", "(?, ?, ?, ?, ?, ?)", "", parts);
}

void Catalog::move_shape(const ShapeRow& shape, Slot to) {
  database_.run("UPDATE shapes SET slot = ? WHERE slot = ?", to, shape.slot);
  database_.run("UPDATE models SET slot = ? WHERE slot = ?", to, shape.slot);
  if (shape.parts == 0) return;
  database_.run("UPDATE parts SET slot = ? + position WHERE slot > ? AND slot <= ?", to, shape.slot,
                shape.slot + shape.parts);
}

void Catalog::drop_unused_shapes() {
  database_.run(
      "DELETE FROM shapes WHERE NOT EXISTS (SELECT 1 FROM models WHERE models.slot = shapes.slot)");
  database_.run(
      "DELETE FROM parts WHERE NOT EXISTS "
      "(SELECT 1 FROM shapes WHERE shapes.slot = parts.slot - parts.position)");
}

bool Catalog::any_unmeasured_model(const std::function<bool(const std::string&)>& test) {
  return !database_.each<std::string>(
      std::not_fn(test),
      "SELECT name FROM shapes CROSS JOIN models USING(slot) WHERE size IS NULL");
}

void Catalog::put_size(Slot slot, const Size& size) {
  database_.run("UPDATE shapes SET size = ? WHERE slot = ?", size, slot);
  database_.run("DELETE FROM listing");
}

// Under a hash that no file has, the shape is not taken for that of its own files.
void Catalog::outdate(Slot slot) {
  database_.run("UPDATE shapes SET hash = randomblob(16) WHERE slot = ?", slot);
  database_.run("UPDATE models SET stamp = 0 WHERE slot = ?", slot);
  for (const auto& name :
       database_.all<std::string>("SELECT name FROM models WHERE slot = ?", slot))
    forget_archives_above(name);
}

std::optional<ModelRow> Catalog::find_model(std::string_view name) {
  return database_.run<ModelRow>("SELECT * FROM models WHERE name = ?", name);
}

std::vector<std::string> Catalog::models_with_inode(std::uint64_t inode) {
  return database_.all<std::string>(
      "SELECT name FROM models WHERE inode = ? AND inode != 0 LIMIT 8", inode);
}

std::uint64_t Catalog::count_models_under(std::string_view name) {
  return *database_.run("SELECT count(*) FROM models WHERE name >= ? AND name < ?",
                        first_below(name), end_below(name)) +
         (find_model(name) ? 1 : 0);
}

bool Catalog::has_models_under(std::string_view name) {
  return find_model(name) || database_.run("SELECT 1 FROM models WHERE name >= ? AND name < ?",
                                           first_below(name), end_below(name));
}

void Catalog::visit_models_under(std::string_view name,
                                 const std::function<bool(ModelRow&)>& visit) {
  if (auto model = find_model(name); model && !visit(*model)) return;
  database_.each(visit, "SELECT * FROM models WHERE name >= ? AND name < ? ORDER BY name",
                 first_below(name), end_below(name));
}

void Catalog::visit_listed(const std::function<bool(ListedRow&)>& visit) {
  database_.each(visit,
                 "SELECT name, slot, iif(companions = '', models.hash, shapes.hash), size, parts "
                 "FROM models LEFT JOIN shapes USING(slot) ORDER BY name");
}

void Catalog::put(std::span<const ModelRow> models) {
  database_.insert("INSERT OR ROLLBACK INTO models SELECT given.*, finished_runs FROM (VALUES",
                   "(?, ?, ?, ?, ?, ?)",
                   ") AS given CROSS JOIN settings WHERE true ON CONFLICT(name) DO UPDATE SET "
                   "run = iif(slot = excluded.slot, run, excluded.run), slot = excluded.slot, "
                   "stamp = excluded.stamp, inode = excluded.inode, hash = excluded.hash, "
                   "companions = excluded.companions",
                   models);
  if (!database_.run("SELECT 1 FROM skipped")) return;
  for (const ModelRow& model : models) drop_skipped(model.name);
}

void Catalog::drop_model(std::string_view name) {
  database_.run("DELETE FROM models WHERE name = ?", name);
}

bool Catalog::take_newcomer(Slot slot, std::string_view root) {
  const char* const sql =
      "UPDATE models SET run = -1 WHERE name = (SELECT name FROM models INDEXED BY models_by_slot "
      "WHERE slot = ? AND run = (SELECT finished_runs FROM settings) AND name >= ? AND name < ?) "
      "RETURNING 1";
  return database_.run(sql, slot, first_below(root), end_below(root)).has_value();
}

void Catalog::finish_run() {
  database_.run("UPDATE settings SET finished_runs = finished_runs + 1");
}

std::optional<std::uint64_t> Catalog::listing_checksum() {
  if (!has_table("listing")) return std::nullopt;
  return database_.run("SELECT checksum FROM listing");
}

void Catalog::put_listing_checksum(std::uint64_t checksum) {
  database_.script(kListingSchema);
  database_.run("REPLACE INTO listing(rowid, checksum) VALUES(1, ?)", checksum);
}

std::vector<SkippedRow> Catalog::skipped_under(std::string_view name) {
  return database_.all<SkippedRow>(
      "SELECT * FROM skipped WHERE name = ? UNION ALL "
      "SELECT * FROM skipped WHERE name >= ? AND name < ?",
      name, first_below(name), end_below(name));
}

void Catalog::put(const SkippedRow& skipped) {
  database_.run("REPLACE INTO skipped VALUES(?, ?, ?)", skipped.name, skipped.stamp, skipped.cause);
  drop_model(skipped.name);
}

void Catalog::drop_skipped(std::string_view name) {
  database_.run("DELETE FROM skipped WHERE name = ?", name);
}

void Catalog::visit_archives(const std::function<bool(ArchiveRow&)>& visit) {
  database_.each(visit, "SELECT * FROM archives");
}

void Catalog::forget_archives_above(std::string_view name) {
  for (auto slash = name.find('/'); slash != std::string_view::npos;
       slash = name.find('/', slash + 1)) {
    database_.run("DELETE FROM archives WHERE name = ?", name.substr(0, slash));
  }
}

void Catalog::put_archive(std::string_view name, std::uint64_t stamp) {
  database_.run("REPLACE INTO archives VALUES(?, ?)", name, stamp);
}

}  // namespace shapedex
