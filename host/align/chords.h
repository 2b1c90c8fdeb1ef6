// The chord heights of a mesh's facets. A chord of width w on a curve that turns by an angle t from
// one chord to the next lies w t / 8 below it.
#pragma once

#include <span>
#include <vector>

#include "host/align/edges.h"

namespace shapedex::align {

/// With a margin for what the facets leave unknown.
struct ChordHeights {
  std::vector<float> faces;   ///< 0 on a flat facet.
  std::vector<float> slopes;  ///< By face: how steeply the curve can leave a corner.
  /// 0 at the corners of chords. A vertex that a cut or a subdivision left on a chord is not one.
  std::vector<float> vertices;
};

/// `noise` is what rounding has surely done to the vertices, and `rounding` what it may have.
ChordHeights chord_heights(const kernels::MeshView& mesh, std::span<const Edge> edges, double noise,
                           double rounding);

}  // namespace shapedex::align
