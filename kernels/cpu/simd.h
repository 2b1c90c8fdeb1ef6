// The single-threaded kernels of one instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "kernels/backend.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/match_plan.h"
#include "kernels/cpu/permuted_row.h"
#include "kernels/views.h"

namespace shapedex::kernels::cpu {

/// Faces that one task takes. Fixed, so that sums do not depend on the number of threads.
inline constexpr std::size_t kChunkFaces = 4096;

struct SourceColumns {
  std::array<const float*, kColumnCount> columns;
  std::size_t size;
};

/// The visible surface before it is stretched.
struct Samples {
  SourceColumns columns;
  Moments moments;
};

/// A rectangle of a distance matrix.
struct Tile {
  std::size_t row_begin, row_end, column_begin, column_end;
};

struct SimdKernels {
  const char* name;
  /// Tiles whose columns are a multiple of this waste no lanes.
  std::size_t panel_columns;

  Moments (*moments)(const MeshView&, std::span<const Face>);
  Extents (*extents)(const MeshView&, std::span<const Face>, const Pose& principal);
  AxisSums (*axis_sums)(const MeshView&, std::span<const Face>, const Pose&);
  Harmonics (*harmonics)(const MeshView&, std::span<const Face>, const Pose& spindle);
  /// Fills one value to a vertex.
  void (*shape_indices)(const MeshView&, const Pose&, float* out);
  /// Takes at most a chunk. The result lasts until this thread's next call.
  SourceColumns (*sources)(const MeshView&, std::span<const Face>, const Pose&,
                           const float* shape_indices);
  /// Fills kImageFloats values, aligned to a cache line.
  void (*draw)(const MeshView&, std::span<const Face>, const Camera&, float* images);
  /// The results of these two also last until this thread's next call.
  Samples (*samples)(const float* images, const Camera&);
  SourceColumns (*stretched)(const SourceColumns& samples, const Stretch&);
  GaussianSums (*gaussian_sums)(const SourceColumns&, const Grid&);
  /// Adds one channel to a tile of `matrix`. Of a symmetric one, it may skip the upper triangle.
  void (*match)(const MatchChannel&, const MatchPlan&, const Tile&, float* matrix);
  /// Adds one channel's distance from one model to each of `columns`.
  void (*match_row)(const PermutedRow&, float unit, DescriptorList columns, float* distances);
};

const SimdKernels& simd_kernels(InstructionSet set);

}  // namespace shapedex::kernels::cpu
