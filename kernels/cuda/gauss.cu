// Gaussian sums: uploads a grid for gauss_tile.cuh, and adds up each mesh's runs.
#include "kernels/cuda/gauss_tile.cuh"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kRunSumThreads = 128;

class UploadedFactor {
 public:
  UploadedFactor(Stream& stream, const Grid& grid, const Factor& factor)
      : offsets_(stream.upload(factor.offsets)) {
    std::vector<float> shifts;
    for (const std::uint32_t knot : factor.knots) shifts.push_back(grid.knots()[knot].shift);
    shifts_ = stream.upload(shifts);
    view_ = {static_cast<unsigned>(factor.size()),
             static_cast<unsigned>(factor.terms),
             {},
             {},
             shifts_.get(),
             offsets_.get()};
    for (std::size_t term = 0; term < factor.terms; ++term) {
      view_.columns[term] = grid.knots()[factor.knots[term]].column;
      view_.scales[term] = grid.knots()[factor.knots[term]].scale;
    }
  }

  [[nodiscard]] const DeviceFactor& view() const { return view_; }

 private:
  DeviceArray<std::uint32_t> offsets_;
  DeviceArray<float> shifts_;
  DeviceFactor view_{};
};

// A thread owns one bin of one mesh and adds its runs in order.
__global__ void __launch_bounds__(kRunSumThreads)
    add_runs(const float* run_sums, const std::size_t* run_starts, unsigned bins,
             double* mesh_sums) {
  const std::size_t mesh = blockIdx.x;
  const unsigned bin = blockIdx.y * kRunSumThreads + threadIdx.x;
  if (bin >= bins) return;
  double sum = mesh_sums[mesh * bins + bin];
  for (std::size_t run = run_starts[mesh]; run < run_starts[mesh + 1]; ++run) {
    sum += run_sums[run * bins + bin];
  }
  mesh_sums[mesh * bins + bin] = sum;
}

bool comes_in_octants(const Factor& columns) {
  if (columns.terms != 3) return false;
  for (unsigned entry = 0; entry < columns.size(); ++entry) {
    for (unsigned term = 0; term < 3; ++term) {
      const unsigned alike = entry / 8 * 8 + ChosenOctantPolicy::first_alike(entry % 8, term);
      if (columns.knots[entry * 3 + term] != columns.knots[alike * 3 + term]) return false;
    }
  }
  return true;
}

GaussLaunch launch_for(const Factor& columns) {
  if (columns.size() >= ChosenOctantPolicy::kTileColumns && comes_in_octants(columns))
    return launch_gaussian_tiles<ChosenOctantPolicy>;
  if (columns.terms <= 2) return launch_gaussian_tiles<ChosenGeneralPolicy<2>>;
  if (columns.terms == 3) return launch_gaussian_tiles<ChosenGeneralPolicy<3>>;
  return launch_gaussian_tiles<ChosenGeneralPolicy<kMaxTerms>>;
}

}  // namespace

void add_gaussian_sums(Stream& stream, const DeviceSources& sources, const Grid& grid, double* sums,
                       GaussLaunch launch) {
  const std::vector<SourceRun>& runs = sources.runs;
  if (runs.empty()) return;
  const std::size_t bins = grid.bins();
  const auto run_sums = stream.allocate<float>(runs.size() * bins);
  const UploadedFactor rows(stream, grid, grid.rows());
  const UploadedFactor columns(stream, grid, grid.columns());
  launch(stream, runs.size(),
         {stream.upload(runs).get(), rows.view(), columns.view(), grid.weight(), run_sums.get()});

  const std::size_t first_mesh = runs.front().mesh;
  std::vector<std::size_t> run_starts;
  for (std::size_t i = 0; i < runs.size(); ++i) run_starts.resize(runs[i].mesh - first_mesh + 1, i);
  const dim3 blocks(run_starts.size(), blocks_for(bins, kRunSumThreads));
  run_starts.push_back(runs.size());
  stream.launch(add_runs, blocks, kRunSumThreads, run_sums.get(), stream.upload(run_starts).get(),
                static_cast<unsigned>(bins), sums + first_mesh * bins);
}

void add_gaussian_sums(Stream& stream, const DeviceSources& sources, const Grid& grid,
                       double* sums) {
  add_gaussian_sums(stream, sources, grid, sums, launch_for(grid.columns()));
}

}  // namespace shapedex::kernels::cuda
