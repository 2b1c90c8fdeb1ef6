// Checks each policy of gpu_sweep.h against the CPU and times it. The lines that start with
// "figure" are for gpu-check's table, and FOLDER gets the problems for gpu_peers.py.
//
// Usage: shapedex-gpu-bench MODELS MESHES FOLDER
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "bench/codes.h"
#include "bench/gpu_sweep.h"
#include "bench/workload.h"
#include "bench/write_array.h"
#include "host/runtime/self_test.h"
#include "host/runtime/stopwatch.h"
#include "kernels/code/random.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cuda/cuda.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/gauss_problem.h"

namespace shapedex::bench {
namespace {

// The rates of one kernel under its policies.
class Sweep {
 public:
  Sweep(const char* unit, double items) : unit_(unit), items_(items) {}

  template <class Result>
  void time(const Trial<Result>& trial, bool is_right) {
    if (!is_right) throw std::runtime_error(trial.policy + " disagrees with the CPU");
    // Doubling also warms the card up, and in the end hides the cost of waiting.
    double rate = 0;
    double seconds = 0;
    for (unsigned times = 1; seconds < 0.2; times *= 2) {
      const Stopwatch watch;
      trial.repeat(times);
      seconds = watch.seconds();
      rate = items_ * times / seconds;
    }
    fmt::print("{:32}{:10.3g} {}{}\n", trial.policy, rate, unit_,
               trial.is_chosen ? " (chosen)" : "");
    if (trial.is_chosen) chosen_ = rate;
    if (rate > best_) std::tie(best_, best_policy_) = std::pair(rate, trial.policy);
  }

  [[nodiscard]] double chosen() const { return chosen_; }

  void print_figures(const char* kernel, double target) const {
    fmt::print("figure\t{}, {}\t{:.3g}\t{:.3g}\n", kernel, unit_, chosen_, target);
    fmt::print("figure\t  its best policy, {}\t{:.3g}\n", best_policy_, best_);
  }

 private:
  const char* unit_;
  double items_;
  double chosen_ = 0;
  double best_ = 0;
  std::string best_policy_;
};

double peak_bytes_per_second() {
  int kilohertz = 0;
  int bus_bits = 0;
  if (cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0) != cudaSuccess ||
      cudaDeviceGetAttribute(&bus_bits, cudaDevAttrGlobalMemoryBusWidth, 0) != cudaSuccess)
    throw std::runtime_error("the GPU does not tell its memory's speed");
  return 2e3 * kilohertz * bus_bits / 8;  // Two transfers to a cycle.
}

void time_inv_l1(std::size_t models, const fs::path& folder) {
  const Descriptors descriptors(models);
  const kernels::Symmetry& symmetry = paper_channel().symmetry();
  const kernels::MatchChannel channel{&symmetry, paper_channel().unit(), descriptors.list,
                                      descriptors.list};
  std::vector<float> expected(models * models);
  kernels::cpu::make_backend()->distances({&channel, 1}, expected);
  Sweep sweep("distinct pairs/s", static_cast<double>(models * (models + 1)) / 2);
  sweep_inv_l1(channel,
               [&](const MatrixTrial& trial) { sweep.time(trial, trial.result == expected); });
  sweep.print_figures("Inv-L1", 1.2e9);

  write_array(folder / "descriptors.npy", descriptors.densities, symmetry.bins);
  write_array(folder / "permutations.npy", symmetry.table, symmetry.bins);
  write_array(folder / "matrix.npy", expected, models);
  write_array(folder / "inv_l1_rate.npy", std::vector{sweep.chosen()}, 1);
}

void write_codes(const fs::path& file, kernels::code::Models models) {
  std::vector<std::int8_t> values;
  for (const std::int8_t* record : models.records)
    values.insert(values.end(), record, record + kCodeSizes.values());
  write_array(file, values, kCodeSizes.values());
}

void write_code_moves(const fs::path& folder) {
  const std::size_t length = 3 * kCodeSizes.all_triples();
  std::vector<std::uint32_t> sources;
  std::vector<std::int32_t> signs;
  for (const kernels::Transform& transform : kernels::transforms()) {
    const std::vector<kernels::code::Move> moves = kCodeSizes.moves(transform);
    for (const auto [from, sign] : std::span(moves).first(length)) {
      sources.push_back(from);
      signs.push_back(sign);
    }
  }
  write_array(folder / "code_sources.npy", sources, length);
  write_array(folder / "code_signs.npy", signs, length);
}

// Ten nearest, through the back-end interface: the time includes sending and turning the rows. The
// peers get a part of the problem, which is large enough to fill the card.
void time_codes(std::size_t count, const fs::path& folder) {
  const kernels::code::RandomCodes rows(kCodeSizes, count, 1);
  const kernels::code::RandomCodes columns(kCodeSizes, 128 * count, 2);
  const kernels::code::Metric metric = rows.metric();
  const std::vector limits(count, INFINITY);
  const auto gpu = kernels::cuda::make_backend({kernels::cuda::devices().front()});
  const auto cpu = kernels::cpu::make_backend();
  const auto on_gpu = gpu->codes().prepare(metric, columns.models());
  const auto on_cpu = cpu->codes().prepare(metric, columns.models());

  std::vector<std::vector<kernels::Hit>> found;
  double rate = 0;
  for (int run = 0; run < 3; ++run) {
    const Stopwatch watch;
    found = on_gpu->nearest(rows.models(), on_gpu->all(), 10, limits);
    rate = std::max(rate, static_cast<double>(count * on_gpu->all().size()) / watch.seconds());
  }
  found.resize(std::min<std::size_t>(count, 128));
  if (found != on_cpu->nearest(rows.models().part({0, found.size()}), on_cpu->all(), 10,
                               std::span(limits).first(found.size())))
    throw std::runtime_error("the nearest codes disagree with the CPU's");
  fmt::print("figure\tCompact codes, pairs/s\t{:.3g}\n", rate);

  const kernels::code::Models some = rows.models().part({0, count / 4});
  const kernels::code::Range part{0, 16 * count};
  std::vector<std::uint32_t> squares;
  for (const auto& hits : on_gpu->nearest(some, part, 1, std::span(limits).first(some.size())))
    squares.push_back(std::lround(std::pow(hits.front().distance / metric.scale, 2)));
  write_codes(folder / "code_rows.npy", some);
  write_codes(folder / "code_columns.npy", columns.models().part(part));
  write_code_moves(folder);
  write_array(folder / "code_nearest.npy", squares, 1);
  write_array(folder / "code_rate.npy", std::vector{rate}, 1);
}

// Returns the sums, and leaves the problem in `folder`.
std::vector<kernels::GaussianSums> sum_on_cpu(std::span<const kernels::MeshView> meshes,
                                              const kernels::Grid& grid, const fs::path& folder) {
  const auto cpu = kernels::cpu::make_backend();
  std::vector<kernels::GaussianSums> sums;
  std::vector<float> sources;
  std::vector<float> weights;
  std::vector<float> all_sums;
  std::vector<std::uint32_t> counts;
  const auto append = [](std::vector<float>& to, const std::vector<double>& values) {
    to.insert(to.end(), values.begin(), values.end());
  };
  for (const kernels::Surface& surface : cpu->surfaces(meshes)) {
    const auto problem = kernels::reference::gauss_problem(surface.sources, grid);
    append(sources, problem.sources.coordinates);
    append(weights, problem.weights);
    append(all_sums, sums.emplace_back(cpu->gaussian_sums({&surface.sources, 1}, grid)[0]));
    counts.push_back(surface.sources.size());
  }
  const auto targets = kernels::reference::gauss_problem({}, grid).targets;
  write_array(folder / "targets.npy", targets.coordinates, targets.dimensions);
  write_array(folder / "sources.npy", sources, targets.dimensions);
  write_array(folder / "weights.npy", weights, 1);
  write_array(folder / "source_counts.npy", counts, 1);
  write_array(folder / "sums.npy", all_sums, grid.bins());
  return sums;
}

void time_descriptors(std::size_t count, const fs::path& folder) {
  const std::vector<PreparedMesh> meshes = varied_meshes(count, 7000);
  std::vector<kernels::MeshView> views;
  double faces = 0;
  double vertices = 0;
  for (const PreparedMesh& mesh : meshes) {
    faces += static_cast<double>(views.emplace_back(mesh.view()).faces.size());
    vertices += static_cast<double>(views.back().vertices.size());
  }
  const kernels::Grid& grid = paper().grids()[0];
  const auto expected = sum_on_cpu(views, grid, folder);
  const auto is_right = [&](const SumsTrial& trial) {
    return std::ranges::equal(trial.result, expected, [](const auto& a, const auto& b) {
      return kernels::density_l1(a, b) < density_tolerance(paper().grids()[0]);
    });
  };

  // Each face, vertex and shape index has to be read once, and each source written.
  const double bytes = faces * (sizeof(kernels::Face) + kernels::kTriangleColumns * sizeof(float)) +
                       vertices * (sizeof(kernels::Point) + sizeof(float));
  Sweep simpson("share of the memory's peak", bytes / peak_bytes_per_second());
  sweep_simpson(views, grid, [&](const SumsTrial& trial) { simpson.time(trial, is_right(trial)); });
  simpson.print_figures("Simpson features", 0.6);

  Sweep sums("source-target pairs/s", faces * static_cast<double>(grid.bins()));
  sweep_gaussian_sum(views, grid,
                     [&](const SumsTrial& trial) { sums.time(trial, is_right(trial)); });
  sums.print_figures("Gaussian sum", 1e13);
  write_array(folder / "gaussian_rate.npy", std::vector{sums.chosen()}, 1);
}

}  // namespace
}  // namespace shapedex::bench

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("Usage: shapedex-gpu-bench MODELS MESHES FOLDER\n", stderr);
    return 2;
  }
  try {
    shapedex::bench::time_codes(std::stoul(argv[1]), argv[3]);
    shapedex::bench::time_inv_l1(std::stoul(argv[1]), argv[3]);
    shapedex::bench::time_descriptors(std::stoul(argv[2]), argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
