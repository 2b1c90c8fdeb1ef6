// The single-threaded kernels of one instruction set that describe a mesh.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "kernels/backend.h"
#include "kernels/cpu/cpu.h"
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

struct SimdKernels {
  const char* name;

  Moments (*moments)(const MeshView&, std::span<const Face>);
  Extents (*extents)(const MeshView&, std::span<const Face>, const Pose& principal);
  AxisSums (*axis_sums)(const MeshView&, std::span<const Face>, const Pose&);
  Harmonics (*harmonics)(const MeshView&, std::span<const Face>, const Pose& axial_pose);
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
};

const SimdKernels& simd_kernels(InstructionSet set);

}  // namespace shapedex::kernels::cpu
