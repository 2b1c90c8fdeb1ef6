#include <assimp/scene.h>

#include <algorithm>
#include <map>

#include "host/mesh/formats.h"
#include "host/mesh/prepare.h"
#include "host/mesh/scenes/scene.h"
#include "host/mesh/worker/importers.h"

namespace shapedex {
namespace {

Transform transform_of(aiMatrix4x4 matrix) {
  using Rows = Eigen::Matrix<ai_real, 4, 4, Eigen::RowMajor>;
  return Transform(Eigen::Map<const Rows>(matrix[0]).topRows<3>().cast<double>());
}

// Assimp turns some formats so that y is up, and its later versions scale FBX too.
Transform root_transform(const aiScene& source, std::string_view name) {
  Transform transform = Transform::Identity();
  if (has_ending(name, ".fbx ")) return transform;
  if (has_ending(name, ".3ds .ase .dxf .ifc .ifczip ")) {
    transform.linear() << 1, 0, 0, 0, 0, -1, 0, 1, 0;
  }
  return transform * transform_of(source.mRootNode->mTransformation);
}

RawMesh copy_of(const aiMesh& mesh) {
  RawMesh copy;
  copy.vertices.reserve(mesh.mNumVertices);
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
    copy.vertices.push_back({vertex.x, vertex.y, vertex.z});
  }
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    const std::span corners(face.mIndices, face.mNumIndices);
    for (const std::uint32_t corner : corners) copy.check_corner(corner);
    copy.add_polygon(corners);
  }
  return copy;
}

using WorldTransforms = std::map<std::string_view, Transform>;

// Moves a mesh into the world by its bones. False, with nothing moved, unless they hold all of it.
bool pose_by_bones(const aiMesh& source, const WorldTransforms& world, RawMesh& mesh) {
  if (!source.HasBones()) return false;
  std::vector<Eigen::Vector4d> sums(mesh.vertices.size(), Eigen::Vector4d::Zero());
  for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
    const auto joint = world.find(bone->mName.C_Str());
    if (joint == world.end()) return false;
    const Transform transform = joint->second * transform_of(bone->mOffsetMatrix);
    for (const aiVertexWeight& share : std::span(bone->mWeights, bone->mNumWeights)) {
      mesh.check_corner(share.mVertexId);
      const Eigen::Vector3d moved =
          transform * Eigen::Vector3d(mesh.vertices[share.mVertexId].data());
      sums[share.mVertexId] += double{share.mWeight} * moved.homogeneous().eval();
    }
  }
  if (std::any_of(sums.begin(), sums.end(), [](const auto& sum) { return sum.w() == 0; }))
    return false;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Eigen::Vector3d::Map(mesh.vertices[i].data()) = sums[i].hnormalized();
  }
  return true;
}

}  // namespace

RawMesh flatten_assimp_scene(const aiScene& source, std::string_view name) {
  if (source.mRootNode == nullptr) refuse_faceless(false);
  std::vector<std::pair<const aiNode*, Transform>> nodes{
      {source.mRootNode, root_transform(source, name)}};
  WorldTransforms world;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto [node, transform] = nodes[i];
    world.emplace(node->mName.C_Str(), transform);
    for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) {
      nodes.emplace_back(child, transform * transform_of(child->mTransformation));
    }
  }

  // Only bones bring COLLADA's parts together. Other formats store them in the bind pose.
  const bool needs_bones = has_ending(name, ".dae .zae ");
  Scene scene;
  std::vector<std::pair<Scene::Node, bool>> meshes;
  for (const aiMesh* mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    RawMesh copy = copy_of(*mesh);
    if (mesh->HasFaces() && mesh->mFaces[0].mNumIndices == 2) scene.note_lines();
    const bool is_in_world = needs_bones && pose_by_bones(*mesh, world, copy);
    meshes.emplace_back(scene.add_mesh(std::move(copy)), is_in_world);
  }
  // Assimp splits an object into a mesh for each material, so a node's meshes belong together.
  std::map<std::vector<unsigned>, Scene::Node> objects;
  for (const auto& [node, transform] : nodes) {
    const std::vector<unsigned> numbers(node->mMeshes, node->mMeshes + node->mNumMeshes);
    if (numbers.empty()) continue;
    const bool is_posed =
        std::ranges::any_of(numbers, [&](unsigned number) { return meshes.at(number).second; });
    const auto [object, is_new] = objects.try_emplace(numbers);
    if (is_new || is_posed) {
      object->second = scene.add_group();
      for (const unsigned number : numbers) {
        const auto [mesh, is_in_world] = meshes.at(number);
        scene.place(object->second, mesh,
                    is_posed && !is_in_world ? transform : Transform::Identity());
      }
    }
    scene.mark_object(object->second, node->mName.C_Str());
    scene.place(Scene::kRoot, object->second, is_posed ? Transform::Identity() : transform);
  }
  return std::move(scene).flatten();
}

}  // namespace shapedex
