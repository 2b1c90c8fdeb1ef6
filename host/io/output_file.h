#pragma once

#include <span>
#include <string>
#include <string_view>

#include "host/io/file.h"

namespace shapedex {

fs::path with_suffix(fs::path path, std::string_view suffix);

/// True for a file or folder with something in it, and for a broken link.
bool holds_something(const fs::path& path);

/// Throws a FileError unless the folder that a file would go in exists.
void require_folder_of(const fs::path& file);

/// Throws the UsageError for an output path that holds something other than `what`.
[[noreturn]] void refuse_to_overwrite(const fs::path& path, std::string_view what);

/// Writes front to back under a temporary name, so that a file appears whole or not at all.
class OutputFile {
 public:
  explicit OutputFile(fs::path path);
  ~OutputFile();

  void write(std::string_view bytes);
  void write_lines(std::span<const std::string> lines);

  /// Returns its temporary path, once it is on the disk.
  const fs::path& finish();
  /// Gives the file its name, once it is on the disk.
  void commit();

 private:
  void flush();

  fs::path path_;
  File file_;
  std::string buffer_;
  std::uint64_t written_ = 0;
};

}  // namespace shapedex
