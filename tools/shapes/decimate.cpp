#include "tools/shapes/decimate.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <set>

namespace shapedex::shapes {

RawMesh decimated(RawMesh mesh, double share, double error) {
  // A sheet with a face on each side has no border to hold it, and would collapse at no cost.
  std::set<std::array<unsigned, 3>> seen;
  std::vector<unsigned> corners;
  for (const auto [a, b, c] : mesh.faces) {
    std::array<unsigned, 3> sorted{a, b, c};
    std::sort(sorted.begin(), sorted.end());
    if (seen.insert(sorted).second) corners.insert(corners.end(), {a, b, c});
  }
  std::vector<float> points;
  for (const Vertex& vertex : mesh.vertices)
    points.insert(points.end(), vertex.begin(), vertex.end());
  const auto faces = static_cast<std::size_t>(share * static_cast<double>(seen.size()));
  corners.resize(meshopt_simplify(corners.data(), corners.data(), corners.size(), points.data(),
                                  mesh.vertices.size(), 3 * sizeof(float), 3 * faces,
                                  static_cast<float>(error), 0, nullptr));
  if (corners.empty()) return mesh;
  mesh.faces.clear();
  for (std::size_t i = 0; i < corners.size(); i += 3)
    mesh.faces.push_back({corners[i], corners[i + 1], corners[i + 2]});
  return mesh;
}

}  // namespace shapedex::shapes
