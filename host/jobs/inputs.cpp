#include "host/jobs/inputs.h"

#include <fmt/format.h>

#include "host/duplicates/distinct_pairs.h"
#include "host/eval/matrix_names.h"
#include "host/ingest/pipeline.h"
#include "host/io/output_list.h"
#include "host/io/this_code.h"
#include "host/jobs/store.h"
#include "host/store/catalog.h"
#include "host/store/snapshot.h"

namespace shapedex::jobs {
namespace {

std::string contents_hash_of(const fs::path& folder) {
  Catalog catalog(folder);
  ContentHash hash{};
  catalog.visit_models_under("", [&](const ModelRow& model) {
    const ContentHash shape = catalog.shape(model.slot).hash;
    hash = content_hash(fmt::format("{}{}{}", bytes_of(hash), bytes_of(shape), model.name));
    return true;
  });
  return fingerprint_of(bytes_of(hash));
}

}  // namespace

IndexState IndexState::of(const fs::path& folder) {
  const Index index(folder);
  IndexState state{folder,         "",           contents_hash_of(folder),
                   index.recipe(), index.size(), {index.skipped().begin(), index.skipped().end()}};
  std::string all = fmt::format("{} {} {}", state.contents_hash, index.snapshot().segments_hash,
                                index.recipe().toml());
  for (const auto& [alias, path] : index.roots())
    all += fmt::format("{}\n{}\n", alias, path.native());
  for (const auto& [name, cause] : index.skipped()) all += fmt::format("{}\n{}\n", name, cause);
  state.fingerprint = fingerprint_of(all + duplicates::DistinctPairs(index.snapshot()).text());
  return state;
}

const std::string& build_fingerprint() {
  static const std::string fingerprint = [] {
    std::error_code unknown;
    const fs::path program = file_of_this_code();
    return fmt::format("{} {} {}", SHAPEDEX_VERSION, fs::file_size(program, unknown),
                       fs::last_write_time(program, unknown).time_since_epoch().count());
  }();
  return fingerprint;
}

const std::string& InputHashes::of_file(const fs::path& path) {
  std::string& hash = hashes_[path];
  if (!hash.empty() || !fs::exists(path)) return hash;
  if (fs::is_directory(path)) return hash = IndexState::of(path).fingerprint;
  std::string all = fmt::format("{} ", file_hash(path));
  for (const fs::path& file : name_files_of(path))
    all += fs::exists(file) ? fmt::format("{} ", file_hash(file)) : "- ";
  return hash = fingerprint_of(all);
}

const std::string& InputHashes::of_mesh(const fs::path& path) {
  if (Index::exists(path)) return of_file(path);
  std::string& hash = hashes_[path];
  if (!hash.empty()) return hash;
  try {
    // Only its reader knows which other files a model refers to.
    ModelFile file = open_lone_model(path);
    Item item;
    item.file_hash = hash_of(file);
    parse_item(item, std::move(file));
    hash = fingerprint_of(bytes_of(item.shape_hash));
  } catch (const Error&) {
    // The command will name it and say why.
  }
  return hash;
}

}  // namespace shapedex::jobs
