#include "host/store/catalog.h"

#include <fmt/core.h>

#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::uint64_t kApplicationId = 0x53484458;  // "SHDX"
constexpr std::uint64_t kFormatVersion = 1;

constexpr const char* kSchema = R"(
CREATE TABLE settings(recipe TEXT NOT NULL, finished_runs INTEGER NOT NULL);
CREATE TABLE fields(position INTEGER PRIMARY KEY, name TEXT NOT NULL, bytes INTEGER NOT NULL);
CREATE TABLE roots(alias TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE segments(id INTEGER PRIMARY KEY, rows INTEGER NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE shapes(slot INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE);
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
CREATE TABLE IF NOT EXISTS listing(checksum INTEGER NOT NULL);
CREATE TRIGGER IF NOT EXISTS model_added AFTER INSERT ON models BEGIN DELETE FROM listing; END;
CREATE TRIGGER IF NOT EXISTS model_dropped AFTER DELETE ON models BEGIN DELETE FROM listing; END;
CREATE TRIGGER IF NOT EXISTS model_changed AFTER UPDATE OF name, slot, hash, companions ON models
  BEGIN DELETE FROM listing; END;
CREATE TRIGGER IF NOT EXISTS segment_dropped AFTER DELETE ON segments
  BEGIN DELETE FROM listing; END;
)";

constexpr const char* kDrivesSchema = R"(
CREATE TABLE IF NOT EXISTS drives(folder TEXT, id INTEGER, PRIMARY KEY(folder, id)) WITHOUT ROWID;
)";

constexpr const char* kUncheckedSchema = R"(
CREATE TABLE unchecked(hash BLOB PRIMARY KEY) WITHOUT ROWID;
INSERT INTO unchecked SELECT hash FROM shapes ORDER BY hash;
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
  database_.script("BEGIN");
  check_format();
}

Catalog::Catalog(const fs::path& folder, const Encoder& if_new)
    : folder_(folder), database_(path_in(folder), true) {
  // A commit is the journal's removal, which only EXTRA syncs. Without that, a power cut could
  // bring back a catalogue that lists segments deleted since.
  database_.script("PRAGMA synchronous = EXTRA; PRAGMA cache_size = -8192; BEGIN");
  if (is_blank(database_)) {
    database_.script(kSchema);
    database_.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 kApplicationId, kFormatVersion)
                         .c_str());
    database_.run("INSERT INTO settings VALUES(?, 0)", if_new.recipe().toml());
    for (std::size_t i = 0; i < if_new.fields().size(); ++i) {
      database_.run("INSERT INTO fields VALUES(?, ?, ?)", i, if_new.fields()[i].name,
                    if_new.fields()[i].bytes);
    }
  }
  check_format();
  database_.script(kDrivesSchema);
  if (!has_table("unchecked")) database_.script(kUncheckedSchema);
}

bool Catalog::exists(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_regular_file(path_in(folder), error)) return false;
  Database database(path_in(folder), false);
  return !is_blank(database);
}

void Catalog::check_format() {
  if (is_blank(database_))
    throw DataError(folder_.string() + " is an index that holds nothing yet");
  if (database_.run("PRAGMA application_id") != kApplicationId) {
    throw DataError(folder_.string() + " is not a shapedex index");
  }
  if (const auto version = database_.run("PRAGMA user_version"); version != kFormatVersion) {
    throw DataError(fmt::format("{} has index format {}, which needs a newer shapedex",
                                folder_.string(), *version));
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
  database_.run("DELETE FROM segments WHERE id = ?", id);
}

std::optional<Slot> Catalog::find_shape(const ContentHash& hash) {
  return database_.run("SELECT slot FROM shapes WHERE hash = ?", hash);
}

ContentHash Catalog::shape_hash(Slot slot) {
  const auto hash = database_.run<ContentHash>("SELECT hash FROM shapes WHERE slot = ?", slot);
  if (!hash) throw DataError(path_in(folder_).string() + " is damaged: a model has no shape");
  return *hash;
}

std::vector<Slot> Catalog::shapes_in(std::uint64_t segment) {
  return database_.all<Slot>("SELECT slot FROM shapes WHERE slot >= ? AND slot < ? ORDER BY slot",
                             slot_of(segment, 0), slot_of(segment + 1, 0));
}

void Catalog::put_shape(Slot slot, const ContentHash& hash) {
  database_.run("INSERT INTO shapes VALUES(?, ?)", slot, hash);
}

void Catalog::move_shape(Slot from, Slot to) {
  database_.run("UPDATE shapes SET slot = ? WHERE slot = ?", to, from);
  database_.run("UPDATE models SET slot = ? WHERE slot = ?", to, from);
}

void Catalog::drop_unused_shapes() {
  database_.run(
      "DELETE FROM shapes WHERE NOT EXISTS (SELECT 1 FROM models WHERE models.slot = shapes.slot)");
  database_.run(
      "DELETE FROM unchecked WHERE NOT EXISTS (SELECT 1 FROM shapes WHERE hash = unchecked.hash)");
}

bool Catalog::is_unchecked(const ContentHash& shape) {
  return !has_table("unchecked") || database_.run("SELECT 1 FROM unchecked WHERE hash = ?", shape);
}

bool Catalog::any_unchecked_model(const std::function<bool(const std::string&)>& test) {
  return !database_.each<std::string>(
      std::not_fn(test),
      "SELECT name FROM unchecked CROSS JOIN shapes USING(hash) CROSS JOIN models USING(slot)");
}

void Catalog::put_unchecked(const ContentHash& shape) {
  database_.run("INSERT OR IGNORE INTO unchecked VALUES(?)", shape);
}

void Catalog::drop_unchecked(const ContentHash& shape) {
  database_.run("DELETE FROM unchecked WHERE hash = ?", shape);
}

// Under a hash that no file has, the shape is not taken for that of its own files.
void Catalog::outdate(const ContentHash& shape) {
  const std::optional<Slot> slot = find_shape(shape);
  if (!slot) return;
  database_.run("UPDATE shapes SET hash = randomblob(16) WHERE slot = ?", *slot);
  database_.run("UPDATE models SET stamp = 0 WHERE slot = ?", *slot);
  for (const auto& name :
       database_.all<std::string>("SELECT name FROM models WHERE slot = ?", *slot))
    forget_archives_above(name);
  drop_unchecked(shape);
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

void Catalog::put(const ModelRow& model) {
  database_.run(
      "INSERT INTO models VALUES(?1, ?2, ?3, ?4, ?5, ?6, (SELECT finished_runs FROM settings)) "
      "ON CONFLICT(name) DO UPDATE SET run = iif(slot = ?2, run, excluded.run), "
      "slot = ?2, stamp = ?3, inode = ?4, hash = ?5, companions = ?6",
      model.name, model.slot, model.stamp, model.inode, model.file_hash, model.companions);
  drop_skipped(model.name);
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

std::optional<std::uint64_t> Catalog::archive_stamp(std::string_view name) {
  return database_.run("SELECT stamp FROM archives WHERE name = ?", name);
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
