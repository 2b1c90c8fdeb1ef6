#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// What any machine needs to get a shape's mesh.
struct MeshSource {
  fs::path root;
  std::string path;
  ContentHash contents{};
  std::string packed;  ///< The mesh itself, for a member of an archive.
};

/// A member of an archive is then sought from the archive's start.
MeshSource source_of(const Snapshot& snapshot, std::uint32_t model);

/// Throws a DataError or a FileError if the file has changed or gone.
PreparedMesh load(const MeshSource& source);

/// The shapes' meshes, in any order and from any thread. A loose file is read again. An archive can
/// only be read from its start, so its members are copied beforehand to a nameless temporary file.
class MeshStore {
 public:
  /// Only these shapes may be asked for.
  MeshStore(std::span<const Shape* const> wanted, Call& call);

  [[nodiscard]] MeshSource source_of(const Shape& shape) const;

  /// Reports the shape's files as skipped, once.
  void mark_unreadable(const Shape& shape, std::string_view cause);
  [[nodiscard]] bool is_unreadable(const Shape& shape) const;

 private:
  struct ByteRange {
    std::uint64_t offset, size;
  };

  void unpack(std::span<const Shape* const> members);

  Call& call_;
  std::optional<File> scratch_;
  std::unordered_map<const Shape*, ByteRange> unpacked_;
  mutable std::mutex mutex_;
  std::unordered_set<const Shape*> unreadable_;
};

}  // namespace shapedex::duplicates
