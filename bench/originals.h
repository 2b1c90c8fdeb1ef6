#pragma once

#include <tbb/parallel_for.h>

#include <vector>

#include "host/mesh/model_file.h"
#include "host/store/snapshot.h"

namespace shapedex::bench {

/// The meshes of an index's models, welded, centred and scaled.
inline std::vector<RawMesh> read_originals(const Index& index) {
  const Roots& roots = index.snapshot().roots;
  std::vector<RawMesh> originals(index.size());
  tbb::parallel_for(std::size_t{0}, index.size(), [&](std::size_t i) {
    const Place place = roots.place_of_name(index.names()[i]);
    const PreparedMesh mesh = parse_model(open_model(roots[place.root].path, place.path));
    for (const auto [x, y, z] : mesh.vertices) originals[i].vertices.push_back({x, y, z});
    originals[i].faces = mesh.faces;
  });
  return originals;
}

}  // namespace shapedex::bench
