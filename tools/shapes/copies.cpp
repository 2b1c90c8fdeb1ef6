#include "tools/shapes/copies.h"

#include "tools/shapes/edits.h"

namespace shapedex::shapes {
namespace {

using align::Vector;

}  // namespace

align::Similarity random_similarity(Random& random, double size, bool mirror) {
  RawMesh axes;
  axes.vertices = {{1, 0, 0}, {0, 1, 0}, {0, 0, mirror ? -1.0 : 1.0}};
  axes = rotated(std::move(axes), random);
  align::Similarity result;
  result.scale = std::pow(10, random.between(-1, 1));
  for (int k = 0; k < 3; ++k) {
    result.rotation.col(k) = Vector(axes.vertices[k].data());
    result.translation[k] = result.scale * size * random.between(-10, 10);
  }
  return result;
}

RawMesh transformed_and_shuffled(const RawMesh& mesh, const align::Similarity& transform,
                                 Random& random) {
  const auto move = [&](const Vertex& vertex) {
    const Vector moved = transform(Vector(vertex.data()));
    return Vertex{moved.x(), moved.y(), moved.z()};
  };
  return reordered(mapped(quartered(mesh), move), random);
}

}  // namespace shapedex::shapes
