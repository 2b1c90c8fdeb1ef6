#include "bench/gpu_sweep.h"
#include "kernels/cuda/byte_match.cuh"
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

// `add_to(matrix)` compares the channel.
template <class AddTo>
MatrixTrial matrix_trial(Stream& stream, const MatchChannel& channel, std::string policy,
                         bool is_chosen, const AddTo& add_to) {
  const std::size_t pairs = channel.rows.size() * channel.columns.size();
  const std::shared_ptr<float> matrix = stream.zeros<float>(pairs);
  add_to(matrix.get());
  return {std::move(policy), is_chosen, stream.download(matrix.get(), pairs),
          repeater(stream, [=] { add_to(matrix.get()); })};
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
    return stream_.download_rows(sums, batch_.meshes.size(), grid_->bins());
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
  const LayeredChannel layered(stream, channel, FlipOrbits::of(*channel.symmetry).value());
  for (const ByteTiling tiling : {ByteTiling{12, 4}, {12, 1}, {12, 16}, {6, 4}, {4, 4}}) {
    visit(matrix_trial(
        stream, channel,
        "ByteTiling{" + to_string(tiling.warps) + ", " + to_string(tiling.warp_rows) + "}",
        tiling == kChosenByteTiling,
        [&](float* matrix) { layered.add_to(stream, matrix, tiling); }));
  }
  const PackedChannel packed(stream, channel, MatchTiling::of<ChosenMatchPolicy>());
  visit(matrix_trial(stream, channel, "16 bits", false,
                     [&](float* matrix) { packed.add_to(stream, matrix); }));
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
