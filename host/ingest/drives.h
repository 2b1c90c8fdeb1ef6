// Tells files that were deleted from those on a drive that is not plugged in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "host/store/catalog.h"
#include "host/store/selection.h"

namespace shapedex {

/// Whether a model's file is there, or the archive that holds it.
bool is_on_disk(const fs::path& model);

/// As the place of an unplugged drive is. It follows links.
bool is_missing_or_empty(const fs::path& folder);

/// Forgets each recorded drive that is away and has no missing models. Before a run stores new
/// files, it also knows a drive that has come back under another id, by its files.
void review_drives(Catalog& catalog, const Roots& roots, bool is_before_run);

class Drives {
 public:
  Drives(Catalog& catalog, const Roots& roots);

  /// Records the drives that are mounted on the way from its root to a model that is there.
  void record_above(std::string_view name);
  /// Of a model whose file is not there.
  [[nodiscard]] bool may_be_unplugged(std::string_view name) const;

 private:
  std::uint64_t record_from(const fs::path& root, const fs::path& folder);

  Catalog* catalog_;
  const Roots* roots_;
  std::vector<fs::path> away_;
  std::string last_folder_;
  std::unordered_map<std::uint64_t, std::uint64_t> devices_;  // By the hash of a folder's path.
};

}  // namespace shapedex
