#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>

#include "host/store/catalog.h"
#include "host/store/selection.h"

namespace shapedex {

/// Works out, from what a run met, which stored files are gone. Not meeting one is never enough:
/// it may be excluded, or behind a folder that could not be read.
class MissingFiles {
 public:
  explicit MissingFiles(const Selection& selection) : selection_(&selection) {}

  void meet(std::string_view name) { met_.insert(short_hash(name)); }
  /// With `stamp` 0, all its members were met just now. Otherwise it was passed over, because they
  /// are all stored with that stamp.
  void meet_archive(const std::string& name, std::uint64_t stamp) { whole_archives_[name] = stamp; }

  /// Follows renames, reports or prunes missing models, and forgets skips that no longer apply.
  void settle(Catalog& catalog, const IndexRequest& request, bool may_prune,
              IndexSummary& summary) const;

 private:
  [[nodiscard]] std::vector<std::string> scopes() const;
  [[nodiscard]] bool is_gone(const std::string& name, std::uint64_t stamp) const;
  [[nodiscard]] bool is_stale(const SkippedRow& skipped) const;

  const Selection* selection_;
  std::unordered_set<std::uint64_t> met_;
  std::map<std::string, std::uint64_t, std::less<>> whole_archives_;
};

/// What a skipped file's stamp is stored as, so that a release with better readers tries again.
std::uint64_t skip_stamp(std::uint64_t stamp);

}  // namespace shapedex
