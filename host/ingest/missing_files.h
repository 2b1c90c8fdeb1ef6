#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "host/store/catalog.h"
#include "host/store/selection.h"

namespace shapedex {

/// Works out, from what a run met, which stored files are gone. Not meeting one is never enough:
/// it may be excluded, or behind a folder that could not be read.
class MissingFiles {
 public:
  explicit MissingFiles(const Selection& selection) : selection_(&selection) {}

  /// This and the next may be called from several threads at once.
  void meet(std::string_view name);
  /// With `stamp` 0, all its members were met just now. Otherwise it was passed over, because they
  /// are all stored with that stamp.
  void meet_archive(const std::string& name, std::uint64_t stamp);

  /// Follows renames, reports or prunes missing models, and forgets skips that no longer apply.
  void settle(Catalog& catalog, const IndexRequest& request, bool may_prune, IndexSummary& summary);

 private:
  [[nodiscard]] std::vector<std::string> scopes() const;
  [[nodiscard]] bool has_met(std::string_view name) const;
  [[nodiscard]] bool is_gone(const std::string& name, std::uint64_t stamp) const;
  [[nodiscard]] bool is_stale(const SkippedRow& skipped) const;

  const Selection* selection_;
  std::mutex mutex_;
  std::vector<std::uint64_t> met_;  // Hashes of names, which `settle` sorts.
  std::map<std::string, std::uint64_t, std::less<>> whole_archives_;
};

/// What a skipped file's stamp is stored as, so that a release with better readers tries again.
std::uint64_t skip_stamp(std::uint64_t stamp);

}  // namespace shapedex
