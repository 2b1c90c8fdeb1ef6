// From a name to a mesh. Messages from here give the place and the cause; callers add the name.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "host/mesh/prepare.h"

namespace shapedex {

/// Rises whenever a reader learns a form that it used to refuse, so that indexes try again.
inline constexpr int kReaderVersion = 1;

enum class FileKind { kOther, kMesh, kArchive };

/// By the name's ending, in any letter case.
FileKind kind_of(std::string_view name);

/// A further file that holds part of a model's geometry, such as a glTF buffer.
struct Companion {
  std::string path;  ///< Below the same root as the model.
  std::string bytes;
};

/// A model that has been read but not parsed.
struct ModelFile {
  std::string name;  ///< Its ending picks the reader.
  std::string bytes;
  /// Takes a reference as the model spells it. Throws if it leads out of the root, or nowhere.
  std::function<Companion(std::string_view reference)> read_companion;
};

ModelFile open_model(const std::filesystem::path& root, std::string_view path_below_root);

/// Safe to call from many threads. Throws a DataError, or a FileError from a companion.
PreparedMesh parse_model(ModelFile file);

}  // namespace shapedex
