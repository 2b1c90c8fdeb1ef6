#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <map>

#include "host/mesh/readers.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Serves Assimp the model and its companions, and nothing else.
class ModelFolder final : public Assimp::IOSystem {
 public:
  ModelFolder(const ModelFile& file, std::string name) : file_(&file), name_(std::move(name)) {}

  bool Exists(const char* path) const override { return find(path) != nullptr; }
  [[nodiscard]] char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* path, const char* /*mode*/) override {
    const std::string* bytes = find(path);
    if (bytes == nullptr) return nullptr;
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes->data()),
                                      bytes->size());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  const std::string* find(const std::string& path) const {
    if (path == name_) return &file_->bytes;
    try {
      if (!companions_.contains(path)) companions_.emplace(path, file_->read_companion(path).bytes);
      return &companions_.at(path);
    } catch (const Error&) {
      return nullptr;  // Assimp knows whether it can do without.
    }
  }

  const ModelFile* file_;
  std::string name_;
  mutable std::map<std::string, std::string> companions_;
};

void add_node(const aiScene& scene, const aiNode& node, const aiMatrix4x4t<double>& parent,
              RawMesh& out) {
  const aiMatrix4x4t<double> transform = parent * aiMatrix4x4t<double>(node.mTransformation);
  std::vector<std::uint32_t> corners;
  for (const unsigned number : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[number];
    const std::size_t first = out.vertices.size();
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
      const aiVector3t<double> placed = transform * aiVector3t<double>(vertex);
      out.vertices.push_back({placed.x, placed.y, placed.z});
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      corners.clear();
      for (const unsigned corner : std::span(face.mIndices, face.mNumIndices))
        corners.push_back(first + corner);
      out.add_polygon(corners);
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    add_node(scene, *child, transform, out);
}

}  // namespace

RawMesh read_with_assimp(const ModelFile& file) {
  const std::string name = std::filesystem::path(file.name).filename();
  Assimp::Importer importer;
  importer.SetIOHandler(new ModelFolder(file, name));
  const aiScene* scene = importer.ReadFile(name, aiProcess_ValidateDataStructure);
  if (scene == nullptr) throw DataError(importer.GetErrorString());
  RawMesh mesh;
  add_node(*scene, *scene->mRootNode, {}, mesh);
  return mesh;
}

}  // namespace shapedex
