#pragma once

#include "host/mesh/gltf/accessor.h"
#include "host/mesh/scenes/scene.h"

namespace shapedex::gltf {

/// A document with the data it points to.
class Asset {
 public:
  Asset(Document& document, Buffers buffers) : document(document), buffers(std::move(buffers)) {}

  const Accessor& accessor(const Value& index) {
    const Value& source = document.find("accessors", index);
    return accessors_.try_emplace(index.whole(), source, document, buffers).first->second;
  }

  Document& document;
  Buffers buffers;

 private:
  std::map<std::uint32_t, Accessor> accessors_;
};

/// What shapes a mesh at rest besides its positions.
struct RestPose {
  std::vector<double> morph_weights;
  /// From the bind pose to the world, for each joint of the skin. Null without one.
  const std::vector<Transform>* joints = nullptr;
};

/// From the JSON alone. Zero for points and lines.
std::uint64_t count_triangles(const Value& primitive, Document& document);

RawMesh read_primitive(const Value& primitive, const RestPose& pose, Asset& asset);

}  // namespace shapedex::gltf
