#pragma once

#include <deque>
#include <unordered_map>

#include "host/mesh/packed/archive_reader.h"

namespace shapedex {

/// The files of an archive and of the archives in it, each under a path of its own. An inner
/// archive that cannot be unpacked shows as a file whose `read` says why.
class ArchiveWalk {
 public:
  ArchiveWalk(const ByteSource& source, std::string_view name);

  std::optional<ArchiveReader::Entry> next();
  /// The current file.
  std::string read();

 private:
  struct Level {
    Level(ByteSource source, std::string_view name, std::string prefix)
        : reader(std::move(source), name), prefix(std::move(prefix)) {}

    ArchiveReader reader;
    std::string prefix;  ///< Empty, or the path of an inner archive and a slash.
  };

  std::optional<ArchiveReader::Entry> next_of_innermost();
  void enter(const std::string& path);
  std::string unique(const std::string& path);

  std::deque<Level> levels_;
  std::unordered_map<std::string, int> times_seen_;
  std::exception_ptr failure_;
  std::uint64_t inner_bytes_ = 0;  ///< Unpacked from inner archives that are done with.
  std::uint64_t most_inner_bytes_;
};

}  // namespace shapedex
