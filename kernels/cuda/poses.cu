// Poses and visible frames, from the sums that pose.h and visible_frames.h ask for.
#include <algorithm>
#include <iterator>

#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/sums.cuh"

namespace shapedex::kernels::cuda {
namespace {

struct MomentTerms {
  using Number = double;  // Close eigenvalues magnify any error in the moments.
  using Sums = Moments;

  __device__ static void add(const FaceChunk& /*chunk*/, const math::Triangle<double>& t,
                             double* sums) {
    math::add_moments(t, sums);
  }
};

template <class PosedSums>
struct PosedTerms {
  using Number = float;
  using Sums = PosedSums;

  const Frame* frames;

  __device__ void add(const FaceChunk& chunk, const math::Triangle<float>& t, float* sums) const {
    math::add_posed_terms<Sums>(frames[chunk.mesh], t, sums);
  }
};

template <class Sums>
std::vector<Sums> posed_sums(Stream& stream, const MeshBatch& batch,
                             const std::vector<FaceChunk>& chunks, std::span<const Pose> poses) {
  const auto frames = upload_frames(stream, poses);
  return sum_meshes(stream, batch, chunks, PosedTerms<Sums>{frames.get()});
}

}  // namespace

std::vector<Pose> poses(Stream& stream, const MeshBatch& batch) {
  std::vector<Pose> result;
  for (const Moments& moments : sum_meshes(stream, batch, batch.chunks, MomentTerms{})) {
    result.push_back(principal_pose(moments));
  }
  const auto extents = posed_sums<Extents>(stream, batch, batch.chunks, result);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = signed_pose(result[i], extents[i]);
  return result;
}

std::vector<VisibleFrames> visible_frames(Stream& stream, const MeshBatch& batch,
                                          std::span<const Pose> poses) {
  const auto sums = posed_sums<AxisSums>(stream, batch, batch.chunks, poses);
  std::vector<VisibleFrames> result;
  std::vector<Pose> axial_poses;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    axial_poses.push_back(
        result.emplace_back(batch.meshes[i], poses[i], sums[i]).axial_pose().value_or(Pose()));
  }
  std::vector<FaceChunk> tied;
  std::copy_if(batch.chunks.begin(), batch.chunks.end(), std::back_inserter(tied),
               [&](const FaceChunk& chunk) { return result[chunk.mesh].axial_pose().has_value(); });
  if (tied.empty()) return result;
  const auto harmonics = posed_sums<Harmonics>(stream, batch, tied, axial_poses);
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (result[i].axial_pose()) result[i].break_tie(harmonics[i]);
  }
  return result;
}

}  // namespace shapedex::kernels::cuda
