// From a name to a mesh. Messages from here give the place and the cause; callers add the name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "host/mesh/prepare.h"

namespace shapedex {

/// Rises whenever a reader learns a form that it used to refuse, so that indexes try again.
inline constexpr int kReaderVersion = 4;

enum class FileKind { kOther, kMesh, kArchive };

/// By the name's ending, in any letter case. 3D formats that cannot be read count as meshes, so
/// that they are skipped by name rather than passed over.
FileKind kind_of(std::string_view name);

/// A further file that holds part of a model's geometry, such as a glTF buffer.
struct Companion {
  std::string path;  ///< Below the same root as the model.
  std::string bytes;
};

/// A model that has been read but not parsed.
struct ModelFile {
  std::string name;   ///< Its ending picks the reader.
  std::string bytes;  ///< All that parsing looks at: the file, less the images of a GLB on disk.
  /// Takes a reference as the model spells it. Throws if it leads out of the root, or nowhere.
  std::function<Companion(std::string_view reference)> read_companion;
  std::string part{};  ///< The label of the one part that is wanted, or empty for the whole.
};

/// "plate.3mf" for "plate.3mf#Bracket", judged by the name alone. Any other path stays whole.
std::string_view without_label(std::string_view path);

/// The path may lead into an archive: "sub/archive.zip/inner.stl". It may end in a part's label,
/// as "plate.3mf#Bracket" does, unless there is a file of that very name.
ModelFile open_model(const std::filesystem::path& root, std::string_view path_below_root);

/// A model on its own, which may refer to files at or below its folder. The path may lead into an
/// archive, or to one that holds a single model.
ModelFile open_lone_model(const std::filesystem::path& path);

/// The single model in an archive that is held in memory. The ending of `name` gives its kind.
ModelFile only_model_in(std::string name, std::string bytes);

/// An upper estimate of the memory that opening and parsing an ordinary file takes at its peak.
/// A name and a size cannot show what companions, instancing or Draco inside glTF add.
std::uint64_t parsing_bytes(std::string_view name, std::uint64_t file_size);

/// Safe to call from many threads. Throws a DataError, or a FileError from a companion.
/// The parts of the last few files from which one was wanted are kept.
PreparedMesh parse_model(ModelFile file);

}  // namespace shapedex
