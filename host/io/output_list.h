#pragma once

#include <map>
#include <span>
#include <string>

#include "host/io/file.h"

namespace shapedex {

/// A file that lists the outputs beside it, each with a hash of its contents. A name proves
/// nothing: only a file that still has its listed hash is ever overwritten or deleted.
class OutputList {
 public:
  static constexpr std::string_view kEnding = ".shapedex-files";

  /// A finished file that waits under another name.
  struct Staged {
    std::string name;  ///< From the list's folder.
    fs::path path;
    std::uint64_t hash;
  };

  /// Reads the list, if there is one. Throws a UsageError unless it is of this `kind`.
  OutputList(fs::path file, std::string kind);

  /// Whether a list can hold this name.
  static bool takes(const fs::path& name);

  /// Throws a UsageError if something would be lost by writing to this name.
  void require_replaceable(const std::string& name) const;
  /// Deletes the listed files, and then puts these in place in their order, so that old and new
  /// ones never stand together. Changes nothing unless all are replaceable.
  void replace(std::span<const Staged> files) const;

 private:
  using Hashes = std::multimap<std::string, std::uint64_t>;

  [[nodiscard]] fs::path path_of(const std::string& name) const {
    return file_.parent_path() / name;
  }
  [[nodiscard]] bool is_as_listed(const std::string& name) const;
  void write(const Hashes& hashes) const;

  fs::path file_;
  std::string kind_;
  Hashes hashes_;
};

/// Of a file's contents from `start` up to `end`, read a piece at a time.
std::uint64_t file_hash(const fs::path& file, std::uint64_t start = 0,
                        std::uint64_t end = UINT64_MAX);
/// The `file_hash` of a file with these contents.
std::uint64_t contents_hash(std::string_view bytes);

}  // namespace shapedex
