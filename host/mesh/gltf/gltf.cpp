// glTF 2.0: the default scene at rest, which is its nodes' own transforms with skins and default
// morph weights applied, and no animation.
#include <fmt/core.h>

#include <memory>

#include "host/io/sequences.h"
#include "host/mesh/gltf/primitive.h"
#include "host/mesh/readers.h"
#include "shapedex/error.h"

namespace shapedex::gltf {
namespace {

bool is_one_of(std::string_view word, std::string_view words) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

// Names run VENDOR_topic_detail.
void check_required_extension(std::string_view name) {
  constexpr std::string_view kApplied =
      " KHR_mesh_quantization KHR_draco_mesh_compression KHR_meshopt_compression "
      "EXT_meshopt_compression EXT_mesh_gpu_instancing KHR_node_visibility ";
  constexpr std::string_view kHarmless =
      " CESIUM_RTC CESIUM_primitive_outline EXT_instance_features EXT_mesh_features "
      "EXT_mesh_manifold EXT_structural_metadata KHR_node_hoverability KHR_node_selectability "
      "MSFT_lod VRM ";
  constexpr std::string_view kTopicsBesideShape =
      " animation audio blend image interactivity lights material materials packing physics "
      "technique techniques texture textures xmp ";
  std::string_view topic = name.substr(name.find('_') + 1);
  topic = topic.substr(0, topic.find('_'));
  if (is_one_of(name, kApplied) || is_one_of(name, kHarmless) ||
      is_one_of(topic, kTopicsBesideShape) || name.starts_with("VRMC_")) {
    return;
  }
  throw DataError(fmt::format("it requires the glTF extension {}, which cannot be read", name));
}

Transform from_parts(const Eigen::Vector3d& translation, const Eigen::Vector4d& rotation,
                     const Eigen::Vector3d& scale) {
  Transform transform;
  return transform.fromPositionOrientationScale(translation,
                                                Eigen::Quaterniond(rotation).normalized(), scale);
}

Transform from_columns(const double* numbers) {
  return Transform(Eigen::Map<const Eigen::Matrix4d>(numbers).topRows<3>());
}

Transform transform_of(const Value& node) {
  if (const Value matrix = node.at("matrix")) {
    std::array<double, 16> numbers{};
    matrix.read_into(numbers);
    return from_columns(numbers.data());
  }
  Eigen::Vector3d translation(0, 0, 0);
  Eigen::Vector4d rotation(0, 0, 0, 1);
  Eigen::Vector3d scale(1, 1, 1);
  node.at("translation").read_into({translation.data(), 3});
  node.at("rotation").read_into({rotation.data(), 4});
  node.at("scale").read_into({scale.data(), 3});
  return from_parts(translation, rotation, scale);
}

class SceneReader {
 public:
  explicit SceneReader(Asset& asset) : asset_(asset) {
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      for (const Value& child : nodes_[i].at("children").items()) {
        parents_[child.index(nodes_.size())] = i;
      }
    }
  }

  RawMesh read() && {
    // Without a scene, a file is a library of parts; all of them are taken.
    if (const Value chosen = document_.root().at("scene");
        chosen || !document_.all("scenes").empty()) {
      const Value& scene = chosen ? document_.find("scenes", chosen) : document_.all("scenes")[0];
      for (const Value& node : scene.at("nodes").items()) {
        place(Scene::kRoot, node.index(nodes_.size()));
      }
    } else if (!nodes_.empty()) {
      for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
        if (parents_[i] == kNoParent) place(Scene::kRoot, i);
      }
    } else {
      for (const Value& mesh : document_.all("meshes")) {
        scene_.place(Scene::kRoot, mesh_group(mesh, {weights_in(mesh)}));
      }
    }
    while (!unfilled_.empty()) {
      const std::uint32_t node = take_last(unfilled_);
      fill(node);
    }
    // A mesh is named after the first of its nodes that has a name, and otherwise has its own.
    for (const auto& [node, shape] : shapes_)
      scene_.mark_object(shape, nodes_[node].at("name").text_or_empty());
    for (const auto& [key, shape] : meshes_)
      scene_.mark_object(shape, std::get<0>(key)->at("name").text_or_empty());
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = 1;
    return mesh;
  }

 private:
  static constexpr std::uint32_t kNoParent = UINT32_MAX;

  void place(Scene::Node parent, std::uint32_t node) {
    if (!nodes_[node].extension("KHR_node_visibility").at("visible").flag_or(true)) return;
    if (!groups_.contains(node)) {
      groups_[node] = scene_.add_group();
      unfilled_.push_back(node);
    }
    scene_.place(parent, groups_[node], transform_of(nodes_[node]));
  }

  void fill(std::uint32_t number) {
    const Scene::Node group = groups_.at(number);
    const Value& node = nodes_[number];
    for (const Value& child : node.at("children").items()) place(group, child.whole());
    if (!node.at("mesh")) return;
    const Value& mesh = document_.find("meshes", node.at("mesh"));
    RestPose pose{weights_in(node.at("weights") ? node : mesh)};
    if (node.at("skin") && has_joints(mesh)) pose.joints = &joints_of(node.at("skin"));
    // Joints take a mesh into the world; its node's transform does not count.
    const Scene::Node parent = pose.joints != nullptr ? Scene::kRoot : group;
    const Scene::Node shape = shapes_[number] = mesh_group(mesh, pose);
    if (const Value instances = node.extension("EXT_mesh_gpu_instancing").at("attributes")) {
      place_instances(parent, shape, instances);
    } else {
      scene_.place(parent, shape);
    }
  }

  static std::vector<double> weights_in(const Value& owner) {
    std::vector<double> weights;
    for (const Value& weight : owner.at("weights").items()) weights.push_back(weight.number());
    while (!weights.empty() && weights.back() == 0) weights.pop_back();
    return weights;
  }

  static bool has_joints(const Value& mesh) {
    const std::vector<Value> primitives = mesh.at("primitives").items();
    return !primitives.empty() && primitives[0].at("attributes").at("JOINTS_0");
  }

  Scene::Node mesh_group(const Value& mesh, const RestPose& pose) {
    const auto [known, is_new] = meshes_.try_emplace({&mesh, pose.joints, pose.morph_weights});
    if (!is_new) return known->second;
    known->second = scene_.add_group();
    const auto shared_pose = std::make_shared<RestPose>(pose);
    for (const Value& primitive : mesh.at("primitives").items()) {
      const std::uint64_t triangles = count_triangles(primitive, document_);
      if (const Value mode = primitive.at("mode"); triangles == 0 && mode)
        mode.whole() == 0 ? scene_.note_points() : scene_.note_lines();
      scene_.place(known->second, scene_.add_mesh(triangles, [this, primitive, shared_pose] {
        return read_primitive(primitive, *shared_pose, asset_);
      }));
    }
    return known->second;
  }

  void place_instances(Scene::Node parent, Scene::Node shape, const Value& attributes) {
    std::optional<std::uint32_t> count;
    const auto optional_accessor = [&](std::string_view name, std::uint32_t components) {
      const Accessor* accessor = nullptr;
      if (const Value index = attributes.at(name)) {
        accessor = &asset_.accessor(index);
        accessor->require_data();
        count = count.value_or(accessor->count());
        accessor->require(components, *count);
      }
      return accessor;
    };
    const Accessor* translations = optional_accessor("TRANSLATION", 3);
    const Accessor* rotations = optional_accessor("ROTATION", 4);
    const Accessor* scales = optional_accessor("SCALE", 3);
    scene_.place_many(parent, shape, count.value_or(1), [=](std::uint32_t i) {
      return from_parts(translations != nullptr ? translations->at<3>(i) : Eigen::Vector3d(0, 0, 0),
                        rotations != nullptr ? rotations->at<4>(i) : Eigen::Vector4d(0, 0, 0, 1),
                        scales != nullptr ? scales->at<3>(i) : Eigen::Vector3d(1, 1, 1));
    });
  }

  const Transform& world_transform(std::uint32_t node, std::size_t depth = 0) {
    if (const auto known = world_.find(node); known != world_.end()) return known->second;
    if (depth > kMaxNesting) nodes_[node].fail("contains itself, or is nested too deep");
    const Transform own = transform_of(nodes_[node]);
    return world_[node] =
               parents_[node] == kNoParent ? own : world_transform(parents_[node], depth + 1) * own;
  }

  const std::vector<Transform>& joints_of(const Value& skin_index) {
    const Value& skin = document_.find("skins", skin_index);
    std::vector<Transform>& joints = skins_[&skin];
    if (!joints.empty()) return joints;
    for (const Value& joint : skin.at("joints").items()) {
      joints.push_back(world_transform(joint.index(nodes_.size())));
    }
    if (joints.empty()) skin.fail("has no joints");
    if (const Value index = skin.at("inverseBindMatrices")) {
      const Accessor& matrices = asset_.accessor(index);
      matrices.require(16, joints.size());
      for (std::uint32_t i = 0; i < joints.size(); ++i) {
        joints[i] = joints[i] * from_columns(matrices.at<16>(i).data());
      }
    }
    return joints;
  }

  Asset& asset_;
  Document& document_ = asset_.document;
  const std::vector<Value>& nodes_ = document_.all("nodes");
  std::vector<std::uint32_t> parents_ = std::vector(nodes_.size(), kNoParent);
  Scene scene_;
  std::map<std::uint32_t, Scene::Node> groups_;
  std::map<std::uint32_t, Scene::Node> shapes_;
  std::vector<std::uint32_t> unfilled_;
  std::map<std::tuple<const Value*, const void*, std::vector<double>>, Scene::Node> meshes_;
  std::map<std::uint32_t, Transform> world_;
  std::map<const Value*, std::vector<Transform>> skins_;
};

// Version 1 need not say so, but it keeps its meshes by name. Later versions name the oldest one
// that can read them.
bool is_version_1(const Value& root) {
  if (root.at("meshes").is_object()) return true;
  const Value oldest = root.at("asset").at("minVersion");
  const std::string_view version = (oldest ? oldest : root.at("asset").at("version")).text();
  if (oldest ? version != "2.0" : !version.starts_with('2')) {
    throw DataError(fmt::format("glTF version {} cannot be read", version));
  }
  return false;
}

}  // namespace
}  // namespace shapedex::gltf

namespace shapedex {

std::optional<RawMesh> read_gltf(const ModelFile& file, const gltf::Codecs* codecs) try {
  std::optional<gltf::Chunks> chunks = gltf::Chunks{{0, file.bytes.size()}, std::nullopt};
  if (file.bytes.starts_with("glTF")) chunks = gltf::find_chunks(ByteSource::of_view(file.bytes));
  if (!chunks) return std::nullopt;
  gltf::Document document(
      std::string_view(file.bytes).substr(chunks->json.offset, chunks->json.length));
  if (gltf::is_version_1(document.root())) return std::nullopt;
  for (const gltf::Value& name : document.all("extensionsRequired")) {
    gltf::check_required_extension(name.text());
  }
  gltf::Asset asset(document, gltf::Buffers(document, file, *chunks, codecs));
  return gltf::SceneReader(asset).read();
} catch (const gltf::CodecsNeeded&) {
  return std::nullopt;
}

}  // namespace shapedex
