#include "kernels/cpu/visible.h"

#include <tbb/parallel_for.h>

#include <mutex>

#include "kernels/cpu/chunks.h"
#include "kernels/cpu/scratch.h"

namespace shapedex::kernels::cpu {
namespace {

// Enough to repay clearing and merging a set of images.
constexpr std::size_t kDrawnFaces = std::size_t{1} << 16;

// They last until this thread's next call.
const float* images_of(const SimdKernels& simd, const MeshView& mesh, std::span<const Face> faces,
                       const Camera& camera) {
  thread_local Scratch<float> scratch;
  float* const images = scratch.reserve(kImageFloats);
  simd.draw(mesh, faces, camera, images);
  return images;
}

Samples samples_of(const SimdKernels& simd, const MeshView& mesh, const Camera& camera) {
  const std::size_t size = mesh.faces.size();
  if (size <= kDrawnFaces) return simd.samples(images_of(simd, mesh, mesh.faces, camera), camera);

  Scratch<float> storage;
  float* const merged = storage.reserve(kImageFloats);
  std::fill_n(merged, kImageFloats, 0.0F);
  std::mutex mutex;
  tbb::parallel_for(std::size_t{0}, size, kDrawnFaces, [&](std::size_t first) {
    const float* part = images_of(
        simd, mesh, mesh.faces.subspan(first, std::min(kDrawnFaces, size - first)), camera);
    const std::lock_guard lock(mutex);
    for (int i = 0; i < kImageFloats; ++i) merged[i] = std::max(merged[i], part[i]);
  });
  return simd.samples(merged, camera);
}

}  // namespace

void visit_visible(const SimdKernels& simd, const MeshView& mesh, const Pose& pose,
                   const std::function<void(std::size_t, const SourceColumns&)>& consume) {
  VisibleFrames frames(mesh, pose, sum_faces(simd.axis_sums, mesh, pose));
  if (frames.axial_pose()) frames.break_tie(sum_faces(simd.harmonics, mesh, *frames.axial_pose()));
  const Samples samples = samples_of(simd, mesh, camera_for(mesh, frames));
  const auto poses = stretches(samples.moments, frames);
  for (std::size_t i = 0; i < poses.size(); ++i)
    consume(i, simd.stretched(samples.columns, poses[i]));
}

}  // namespace shapedex::kernels::cpu
