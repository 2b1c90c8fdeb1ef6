#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "host/mesh/model_file.h"
#include "host/mesh/packed/finder.h"

namespace shapedex {

/// One pass over a .zip, .7z, .rar, .tar.* or compressed file; used by one thread at a time.
/// Archives inside it are entered, so no member is of the kind kArchive.
class Archive {
 public:
  struct Member {
    std::string path;  ///< Inside the archive, and unique; for model.stl.gz it is "model.stl".
    FileKind kind;
    std::uint64_t size;  ///< 0 if unknown.
  };

  Archive(const std::filesystem::path& root, std::string_view path_below_root);
  Archive(std::string name, ByteSource source);

  /// Regular files only. Throws a DataError if the archive is damaged.
  std::optional<Member> next();
  /// The current member. Throws a DataError for this member alone where it can. The result
  /// outlives the archive, and its `read_companion` works from any thread.
  ModelFile read();

 private:
  std::string name_;
  ByteSource source_;
  ArchiveWalk walk_{source_, name_};
  std::shared_ptr<MemberFinder> finder_;
  std::optional<ArchiveReader::Entry> current_;
};

/// The length of the part of a path that names an archive, or npos. A folder may be named like one.
std::size_t archive_length(const std::filesystem::path& root, std::string_view path);

/// A member by name. Takes time in proportion to the members before it.
ModelFile open_member(const std::filesystem::path& root, std::string_view archive_below_root,
                      const std::string& member);

}  // namespace shapedex
