#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <unordered_map>

#include "host/duplicates/stock.h"

namespace shapedex::duplicates {

/// The shapes' meshes, in any order. A loose file is read again. An archive can only be read from
/// its start, so its members are copied beforehand to a nameless temporary file.
class MeshStore {
 public:
  /// Only these shapes may be asked for.
  MeshStore(std::span<const Shape* const> wanted, Job& job);

  /// From any thread. Throws a DataError or a FileError if the file has changed or gone meanwhile.
  [[nodiscard]] PreparedMesh load(const Shape& shape) const;

 private:
  void unpack(std::span<const Shape* const> members, Job& job);

  std::optional<File> scratch_;
  std::unordered_map<const Shape*, std::uint64_t> offsets_;
};

}  // namespace shapedex::duplicates
