#include "host/mesh/model_file.h"

#include <algorithm>
#include <array>

#include "host/io/file.h"
#include "host/mesh/readers.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::uint64_t kMaxFileBytes = std::uint64_t{16} << 30;

constexpr std::array<std::string_view, 13> kAssimpEndings{".stl", ".obj", ".ply", ".gltf", ".glb",
                                                          ".fbx", ".dae", ".3ds", ".3mf",  ".amf",
                                                          ".x3d", ".lwo", ".dxf"};

std::string ending_of(std::string_view name) {
  std::string ending(name.substr(std::min(name.rfind('.'), name.size())));
  for (char& c : ending) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return ending;
}

}  // namespace

FileKind kind_of(std::string_view name) {
  const std::string ending = ending_of(name);
  const bool known =
      ending == ".off" || std::count(kAssimpEndings.begin(), kAssimpEndings.end(), ending) > 0;
  return known ? FileKind::kMesh : FileKind::kOther;
}

ModelFile open_model(const fs::path& root, std::string_view path_below_root) {
  const fs::path folder = fs::path(path_below_root).parent_path();
  return {std::string(path_below_root), read_file(root / path_below_root, kMaxFileBytes),
          [root, folder](std::string_view reference) {
            const fs::path path = (folder / reference).lexically_normal();
            if (path.is_absolute() || *path.begin() == "..") {
              throw DataError("it refers to a file outside its folder: " + std::string(reference));
            }
            return Companion{path.string(), read_file(root / path, kMaxFileBytes)};
          }};
}

PreparedMesh parse_model(ModelFile file) {
  if (kind_of(file.name) != FileKind::kMesh)
    throw DataError("its name has no mesh format's ending");
  if (file.bytes.empty()) throw DataError("the file is empty");
  RawMesh raw = ending_of(file.name) == ".off" ? read_off(file.bytes) : read_with_assimp(file);
  std::string().swap(file.bytes);
  return prepare(std::move(raw));
}

}  // namespace shapedex
