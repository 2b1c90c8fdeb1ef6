#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <map>

#include "host/mesh/formats.h"
#include "host/mesh/scenes/scene.h"
#include "host/mesh/worker/importers.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Serves Assimp the model and the files that hold more of its geometry, and nothing else.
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
  [[nodiscard]] const std::string* find(std::string path) const {
    while (path.starts_with("./")) path.erase(0, 2);
    if (path == name_) return &file_->bytes;
    const bool is_buffer = has_ending(name_, ".gltf .glb ") && has_ending(path, ".bin ");
    const bool is_model =
        has_ending(name_, ".lws .irr .x3d .3d .uc ") && format_of(path) != nullptr;
    if (!is_buffer && !is_model) return nullptr;
    if (!companions_.contains(path)) companions_.emplace(path, file_->read_companion(path).bytes);
    return &companions_.at(path);
  }

  const ModelFile* file_;
  std::string name_;
  mutable std::map<std::string, std::string> companions_;
};

RawMesh copy_of(const aiMesh& mesh) {
  RawMesh copy;
  copy.vertices.reserve(mesh.mNumVertices);
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
    copy.vertices.push_back({vertex.x, vertex.y, vertex.z});
  }
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    const std::span corners(face.mIndices, face.mNumIndices);
    for (const std::uint32_t corner : corners) {
      if (corner >= mesh.mNumVertices) throw DataError("a face uses a vertex that does not exist");
    }
    copy.add_polygon(corners);
  }
  return copy;
}

Transform transform_of(const aiNode& node) {
  using Rows = Eigen::Matrix<ai_real, 4, 4, Eigen::RowMajor>;
  const aiMatrix4x4 matrix = node.mTransformation;
  return Transform(Eigen::Map<const Rows>(matrix[0]).topRows<3>().cast<double>());
}

RawMesh flatten(const aiScene& source, const Transform& root_transform) {
  Scene scene;
  std::vector<Scene::Node> meshes;
  for (const aiMesh* mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    meshes.push_back(scene.add_mesh(copy_of(*mesh)));
  }
  std::vector<std::pair<const aiNode*, Scene::Node>> pending{{source.mRootNode, Scene::kRoot}};
  while (!pending.empty()) {
    const auto [node, parent] = pending.back();
    pending.pop_back();
    const Scene::Node group = scene.add_group();
    scene.place(parent, group, node == source.mRootNode ? root_transform : transform_of(*node));
    for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes)) {
      scene.place(group, meshes.at(mesh));
    }
    for (unsigned i = node->mNumChildren; i-- > 0;) pending.emplace_back(node->mChildren[i], group);
  }
  return std::move(scene).flatten();
}

double metres_per_unit(const std::string& name, const aiScene& scene) {
  // These formats are in metres, or Assimp has converted them.
  if (has_ending(name, ".dae .zae .gltf .glb .ifc .ifczip .x3d .lwo .lxo .lws ")) return 1;
  if (!has_ending(name, ".fbx ") || scene.mMetaData == nullptr) return 0;
  float single = 0;
  double centimetres = 0;
  if (scene.mMetaData->Get("UnitScaleFactor", single)) centimetres = single;
  scene.mMetaData->Get("UnitScaleFactor", centimetres);
  return centimetres > 0 ? centimetres / 100 : 0;
}

// Assimp turns some formats so that y is up; extents are given in the file's own axes.
Transform root_transform(const std::string& name, const aiScene& scene) {
  if (has_ending(name, ".fbx ")) return Transform::Identity();
  Transform turn_back = Transform::Identity();
  if (has_ending(name, ".3ds .ase .dxf .ifc .ifczip "))
    turn_back.linear() << 1, 0, 0, 0, 0, -1, 0, 1, 0;
  return turn_back * transform_of(*scene.mRootNode);
}

void leave_out_all_but_shape(Assimp::Importer& importer) {
  for (const char* setting :
       {AI_CONFIG_IMPORT_NO_SKELETON_MESHES, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION,
        AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD}) {
    importer.SetPropertyBool(setting, true);
  }
  for (const char* setting :
       {AI_CONFIG_IMPORT_FBX_READ_MATERIALS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
        AI_CONFIG_IMPORT_FBX_READ_CAMERAS, AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
        AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS}) {
    importer.SetPropertyBool(setting, false);
  }
}

}  // namespace

RawMesh read_with_assimp(ModelFile& file) {
  const std::string name(base_name(file.name));
  Assimp::Importer importer;
  leave_out_all_but_shape(importer);
  importer.SetIOHandler(new ModelFolder(file, name));
  const aiScene* scene = importer.ReadFile(name, 0);
  if (scene == nullptr) {
    const std::string_view reason = importer.GetErrorString();
    if (reason.find("bad_alloc") != std::string_view::npos) throw std::bad_alloc();
    throw DataError("Assimp cannot read it: " + std::string(reason.substr(0, reason.find('\n'))));
  }
  if (scene->mRootNode == nullptr) refuse_faceless(false);
  RawMesh mesh = flatten(*scene, root_transform(name, *scene));
  mesh.metres_per_unit = metres_per_unit(name, *scene);
  return mesh;
}

}  // namespace shapedex
