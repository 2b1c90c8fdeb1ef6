#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <unordered_set>

#include "host/duplicates/shape_set.h"
#include "host/io/spool.h"

namespace shapedex::duplicates {

/// What any machine needs to get a shape's mesh.
struct MeshSource {
  fs::path root;
  std::string path;
  ContentHash contents{};
  std::string packed;  ///< The mesh itself, for a member of an archive.
};

/// Without `packed`, so `load` searches an archive from its start. It takes a part too.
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
  Call& call_;
  std::optional<Spool<const Shape*>> unpacked_;
  mutable std::mutex mutex_;
  std::unordered_set<const Shape*> unreadable_;
};

}  // namespace shapedex::duplicates
