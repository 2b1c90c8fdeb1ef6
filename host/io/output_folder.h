#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/output_list.h"

namespace shapedex {

/// Many files that replace those of an earlier run. A list in the folder says which are ours, so a
/// file that someone added or edited is never overwritten or deleted.
class OutputFolder {
 public:
  /// Throws unless the folder is new, empty or holds an earlier output of this `kind`.
  OutputFolder(fs::path folder, std::string kind);
  ~OutputFolder();
  /// Throws now if the constructor would.
  static void check(const fs::path& folder, const std::string& kind);
  /// Throws a UsageError if the folder holds a file that someone added or edited.
  void require_only_ours() const;

  /// Where a file waits until `commit`. For one that is too large for `write`; `add` it afterwards.
  [[nodiscard]] fs::path staged(const std::string& name) const;
  void add(const std::string& name);
  /// It may be called from several threads at once.
  void write(const std::string& name, std::string_view bytes);

  void commit();

 private:
  fs::path folder_;
  std::string kind_;
  std::optional<File> lock_;
  std::mutex mutex_;
  std::vector<OutputList::Staged> written_;
};

}  // namespace shapedex
