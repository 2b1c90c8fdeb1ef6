#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "host/io/file.h"

namespace shapedex {

/// Many files that replace those of an earlier run. A list in the folder says which are ours, so a
/// file that someone added or edited is never overwritten or deleted.
class OutputFolder {
 public:
  static constexpr std::string_view kListName = ".shapedex-files";

  /// Throws unless the folder is new, empty or holds an earlier output of this `kind`.
  OutputFolder(fs::path folder, std::string kind);
  ~OutputFolder();
  /// Throws now if the constructor would.
  static void check(const fs::path& folder, const std::string& kind);

  /// Where a file waits until `commit`. For one that is too large for `write`; `add` it afterwards.
  [[nodiscard]] fs::path staged(const std::string& name) const;
  void add(const std::string& name);
  /// It may be called from several threads at once.
  void write(const std::string& name, std::string_view bytes);

  void commit();

 private:
  using List = std::multimap<std::string, std::uint64_t>;  // Names and their contents' hashes.

  static List read_list(const fs::path& folder, const std::string& kind);
  void write_list(const List& list) const;
  [[nodiscard]] bool is_as_listed(const List& list, const std::string& name) const;

  fs::path folder_;
  std::string kind_;
  std::optional<File> lock_;
  std::mutex mutex_;
  List written_;
};

/// Of a file's contents, read a piece at a time.
std::uint64_t file_hash(const fs::path& file);

}  // namespace shapedex
