#include "host/server/served_index.h"

#include <utf8proc.h>

#include <charconv>
#include <sstream>

#include "host/duplicates/mesh_store.h"
#include "host/io/output_file.h"
#include "host/report/view.h"
#include "host/search/model_filter.h"
#include "host/store/catalog.h"
#include "host/store/snapshot.h"

namespace shapedex::server {
namespace {

std::string case_folded(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&free)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), free);
  return folded ? reinterpret_cast<const char*>(folded.get()) : text;
}

}  // namespace

const ContentHash& ServedIndex::contents_of(std::uint32_t model) const {
  const Listing& listing = *index().snapshot().listing;
  return listing.contents()[listing.file_of(model)];
}

std::uint64_t ServedIndex::id_number(std::uint32_t model) const {
  return short_hash(index().name(model), contents_of(model)[0]);
}

std::string ServedIndex::id_of(std::uint32_t model) const {
  return fmt::format("{:016x}", id_number(model));
}

std::uint32_t ServedIndex::model_with(std::string_view id) const {
  std::call_once(ids_once_, [&] {
    ids_.clear();
    for (std::uint32_t model = 0; model < entries(); ++model)
      ids_.emplace_back(id_number(model), model);
    std::ranges::sort(ids_);
  });
  std::uint64_t number = 0;
  std::from_chars(id.begin(), id.end(), number, 16);
  const auto found = std::ranges::lower_bound(ids_, std::pair(number, 0U));
  if (found == ids_.end() || id_of(found->second) != id)
    throw Refusal(kNotFound, "no model has this id; its file may have been changed or moved");
  return found->second;
}

Json ServedIndex::describe(std::uint32_t model) const {
  Json::Members members{{"id", id_of(model)},
                        {"name", index().name(model)},
                        {"contents", duplicates::hash_text(contents_of(model))}};
  if (const std::optional<Size> size = index().size_of(model))
    members.emplace_back("size", sides_of(*size, assumed_metres_per_unit_));
  if (const std::optional<PartPlace> part = index().part(model))
    members.insert(members.end(), {{"file", id_of(part->file)}, {"instances", part->count}});
  return Json::object(members);
}

Mesh ServedIndex::mesh_of(std::uint32_t model) const try {
  return Mesh(duplicates::load(duplicates::source_of(index().snapshot(), model)));
} catch (const Error& error) {
  throw Refusal(kGone, fmt::format("{}: {}", index().name(model), error.what()));
}

std::vector<std::uint32_t> ServedIndex::models_named(std::string_view words,
                                                     const Filter& filter) const {
  std::vector<std::uint32_t> models = searcher_.passing(filter);
  if (words.empty()) models.erase(std::ranges::lower_bound(models, index().size()), models.end());
  std::istringstream stream(case_folded(std::string(words)));
  for (std::string word; stream >> word;) {
    std::call_once(folded_once_, [&] {
      folded_names_.resize(entries());
      for (std::size_t model = 0; model < folded_names_.size(); ++model)
        folded_names_[model] = case_folded(std::string(index().name(model)));
    });
    std::erase_if(models, [&](std::uint32_t model) {
      return folded_names_[model].find(word) == std::string::npos;
    });
  }
  return models;
}

LiveIndex::LiveIndex(fs::path folder, Metric metric, Engine engine, Say say)
    : folder_(std::move(folder)),
      metric_(std::move(metric)),
      engine_(std::move(engine)),
      say_(std::move(say)),
      version_(finished_version()) {
  open();
}

std::optional<std::string> LiveIndex::finished_version() const {
  Catalog catalog(folder_);
  const std::optional<std::uint64_t> listing = catalog.listing_checksum();
  if (!listing) return std::nullopt;
  std::string version = fmt::format("{} {}", *listing, short_hash(bytes_of(catalog.segments())));
  for (const auto& [alias, path] : catalog.roots()) version += '\n' + alias + '\n' + path.native();
  return version;
}

void LiveIndex::open() {
  current_ = std::make_shared<ServedIndex>(Searcher(Index(folder_), metric_, engine_),
                                           metric_.assumed_metres_per_unit);
}

SharedIndex LiveIndex::current() {
  const std::lock_guard lock(mutex_);
  const fs::path catalog = Catalog::path_in(folder_);
  struct stat status {};
  if (stat(catalog.c_str(), &status) != 0) return current_;
  const decltype(stamp_) stamp{static_cast<std::int64_t>(status.st_ino), status.st_size,
                               status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  if (stamp == stamp_ && Clock::now() < next_look_) return current_;
  // A writer is in a transaction, and a reader might have to wait for its end.
  if (access(with_suffix(catalog, "-journal").c_str(), F_OK) == 0) return current_;
  stamp_ = stamp;
  next_look_ = seconds_from_now(2);  // Two commits may fall in one tick of the file system's clock.
  try {
    if (auto version = finished_version(); version && version != version_) {
      open();
      version_ = std::move(version);
      say_(fmt::format("the index now has {} models", current_->index().size()));
    }
  } catch (const std::exception& error) {
    if (std::exchange(last_failure_, error.what()) != error.what())
      say_(fmt::format("still serving the index as it was: {}", error.what()));
  }
  return current_;
}

}  // namespace shapedex::server
