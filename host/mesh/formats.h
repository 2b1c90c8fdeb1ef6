// What a file's name says about it.
#pragma once

#include <string>
#include <string_view>

namespace shapedex {

enum class Reader {
  kOff,
  kStl,
  kObj,
  kPly,
  kPcd,
  kXyz,
  kGltf,
  k3mf,
  kAmf,
  kDraco,
  kAssimp,
  kStep,
  kIges,
  kNone
};

struct Format {
  std::string_view endings;  ///< Each with its dot, and a space after it.
  std::string_view description;
  Reader reader;
  /// Other files have these endings too, so a model is read only when it is asked for by name.
  bool only_by_name = false;
};

/// Null for a name with no 3D format's ending.
const Format* format_of(std::string_view name);

/// Rises for a format when a release reads some of its files as other shapes than before. It is
/// part of a model's stamp and hash, so that an index describes such files again.
int reading_revision(std::string_view name);

enum class Packing { kNone, kSingleFile, kManyFiles };

Packing packing_of(std::string_view name);

/// From the last dot on, in lower case.
std::string ending_of(std::string_view name);

/// Whether a list written like `Format::endings` has the ending of this name.
bool has_ending(std::string_view name, std::string_view endings);

inline std::string_view without_ending(std::string_view name) {
  return name.substr(0, name.rfind('.'));
}

/// What follows the last slash.
inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace shapedex
