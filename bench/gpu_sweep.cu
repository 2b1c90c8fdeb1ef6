#include "bench/gpu_sweep.h"
#include "kernels/cuda/gauss_tile.cuh"
#include "kernels/cuda/match_tile.cuh"
#include "kernels/cuda/simpson.cuh"

namespace shapedex::bench {
namespace {

using namespace kernels;
using namespace kernels::cuda;
using std::to_string;

template <class Work>
std::function<void(unsigned)> repeater(Stream& stream, const Work& work) {
  return [&stream, work](unsigned times) {
    for (unsigned i = 0; i < times; ++i) work();
    stream.wait();
  };
}

template <class Policy>
void try_match(Stream& stream, const MatchChannel& channel,
               const std::function<void(const MatrixTrial&)>& visit) {
  const PackedChannel packed(stream, channel, MatchTiling::of<Policy>());
  const std::size_t pairs = channel.rows.size() * channel.columns.size();
  const auto matrix = stream.zeros<float>(pairs);
  const auto work = [&] { packed.add_to(stream, matrix.get()); };
  work();
  visit({"MatchPolicy<" + to_string(Policy::kGroups) + ", " + to_string(Policy::kSliceBins) + ", " +
             to_string(Policy::kPlainRows) + ">",
         std::is_same_v<Policy, ChosenMatchPolicy>, stream.download(matrix.get(), pairs),
         repeater(stream, work)});
}

// A batch that has come as far as its Simpson features.
class PosedBatch {
 public:
  PosedBatch(std::span<const MeshView> meshes, const Grid& grid)
      : grid_(&grid), batch_(stream_, meshes) {
    const std::vector<Pose> found = poses(stream_, batch_);
    frames_ = upload_frames(stream_, found);
    shape_indices_ = shape_indices(stream_, batch_, found, batch_.face_starts.back());
  }

  template <unsigned kThreads>
  void try_simpson(const std::function<void(const SumsTrial&)>& visit) {
    SlabSources slab(stream_, batch_, batch_.chunks, frames_.get(), shape_indices_.get());
    const auto work = [&] { slab.compute<kThreads>(stream_); };
    work();
    const DeviceSources found = slab.take(stream_);
    const auto sums = no_sums();
    add_gaussian_sums(stream_, found, *grid_, sums.get());
    visit({to_string(kThreads) + " threads", kThreads == kChosenSimpsonThreads,
           download(sums.get()), repeater(stream_, work)});
  }

  template <bool kOctants, unsigned kColumns, unsigned kTeam, unsigned kWarps>
  void try_gaussian_sum(const std::function<void(const SumsTrial&)>& visit) {
    using Policy = GaussPolicy<3, kOctants, kColumns, kTeam, kWarps>;
    const DeviceSources found =
        sources(stream_, batch_, batch_.chunks, frames_.get(), shape_indices_.get());
    const auto sums = no_sums();
    const auto work = [&] {
      add_gaussian_sums(stream_, found, *grid_, sums.get(), launch_gaussian_tiles<Policy>);
    };
    work();
    visit({std::string("GaussPolicy<3, ") + (kOctants ? "true, " : "false, ") +
               to_string(kColumns) + ", " + to_string(kTeam) + ", " + to_string(kWarps) + ">",
           std::is_same_v<Policy, ChosenOctantPolicy>, download(sums.get()),
           repeater(stream_, work)});
  }

 private:
  DeviceArray<double> no_sums() {
    return stream_.zeros<double>(batch_.meshes.size() * grid_->bins());
  }

  std::vector<GaussianSums> download(const double* sums) {
    return download_sums(stream_, sums, batch_.meshes.size(), grid_->bins());
  }

  const Grid* grid_;
  Stream stream_{0};
  MeshBatch batch_;
  DeviceArray<Frame> frames_;
  DeviceArray<float> shape_indices_;
};

}  // namespace

void sweep_inv_l1(const MatchChannel& channel,
                  const std::function<void(const MatrixTrial&)>& visit) {
  Stream stream(0);
  try_match<MatchPolicy<16, 16, 0>>(stream, channel, visit);
  try_match<MatchPolicy<16, 16, 1>>(stream, channel, visit);
  try_match<MatchPolicy<16, 16, 8>>(stream, channel, visit);
  try_match<MatchPolicy<16, 32, 0>>(stream, channel, visit);
  try_match<MatchPolicy<8, 8, 0>>(stream, channel, visit);
}

void sweep_simpson(std::span<const MeshView> meshes, const Grid& grid,
                   const std::function<void(const SumsTrial&)>& visit) {
  PosedBatch batch(meshes, grid);
  batch.try_simpson<128>(visit);
  batch.try_simpson<256>(visit);
  batch.try_simpson<512>(visit);
}

void sweep_gaussian_sum(std::span<const MeshView> meshes, const Grid& grid,
                        const std::function<void(const SumsTrial&)>& visit) {
  PosedBatch batch(meshes, grid);
  batch.try_gaussian_sum<true, 8, 16, 4>(visit);
  batch.try_gaussian_sum<true, 8, 16, 2>(visit);
  batch.try_gaussian_sum<true, 4, 32, 4>(visit);
  batch.try_gaussian_sum<true, 4, 32, 2>(visit);
  batch.try_gaussian_sum<false, 4, 8, 4>(visit);
}

}  // namespace shapedex::bench
