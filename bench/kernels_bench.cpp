// Each stage on each back end, through the back-end interface: CUDA's times include its copies.
//
// Usage: shapedex-bench [Google Benchmark's flags] [--threads=N] [--peer-inputs=FOLDER]
#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

#include <cmath>
#include <cstdio>
#include <map>
#include <optional>
#include <string>

#include "bench/codes.h"
#include "bench/float_baseline.h"
#include "bench/workload.h"
#include "host/descriptor/context_settings.h"
#include "host/runtime/call.h"
#include "kernels/cpu/cpu.h"
#include "kernels/reference/reference.h"

namespace shapedex::bench {
namespace {

using benchmark::State;
using BackendPointer = std::shared_ptr<kernels::Backend>;

constexpr std::array<std::size_t, 2> kSourceCounts{2000, 130000};
constexpr std::size_t kModels = 1000;
constexpr std::size_t kManyModels = 20'000;

const Descriptors& descriptors(std::size_t count) {
  static std::map<std::size_t, Descriptors> made;
  return made.try_emplace(count, count).first->second;
}

// Items are source-target pairs.
void gaussian_sum(State& state, const BackendPointer& backend) {
  const std::vector batch(state.range(1), sources(state.range(0)));
  const kernels::Grid& grid = paper().grids()[0];
  while (state.KeepRunning()) benchmark::DoNotOptimize(backend->gaussian_sums(batch, grid));
  state.SetItemsProcessed(state.iterations() * state.range(0) * state.range(1) * grid.bins());
}

// Items are triangles.
void describe(State& state, const BackendPointer& backend, const std::string& preset) {
  const Encoder encoder(Recipe::preset(preset));
  const std::vector<PreparedMesh> meshes = varied_meshes(state.range(0), 7000);
  std::vector<kernels::MeshView> views;
  std::size_t triangles = 0;
  for (const PreparedMesh& mesh : meshes) triangles += views.emplace_back(mesh.view()).faces.size();
  const auto grids = encoder.grids().first(state.range(1));
  while (state.KeepRunning()) benchmark::DoNotOptimize(backend->describe(views, grids));
  state.SetItemsProcessed(state.iterations() * triangles);
}

// Items are distinct pairs.
void inv_l1(State& state, const BackendPointer& backend) {
  const Descriptors& models = descriptors(state.range(0));
  const std::array channels{kernels::MatchChannel{
      &paper_channel().symmetry(), paper_channel().unit(), models.list, models.list}};
  std::vector<float> matrix(state.range(0) * state.range(0));
  while (state.KeepRunning()) backend->distances(channels, matrix);
  state.SetItemsProcessed(state.iterations() * state.range(0) * (state.range(0) + 1) / 2);
}

// Items are whole matches, from samples to distance, at 100 samples and 288 bins.
void shape_contexts(State& state, const BackendPointer& backend, Matching matching) {
  namespace contexts = kernels::contexts;
  ShapeContexts settings;
  settings.matching = matching;
  std::vector<contexts::Model> models;
  std::vector<contexts::Cloud> clouds;
  for (const PreparedMesh& mesh : varied_meshes(state.range(0), 500))
    clouds.emplace_back(
        models.emplace_back(contexts::describe(mesh.view(), sampling_of(settings))).samples);
  std::vector<contexts::Pair> pairs;
  for (std::uint32_t row = 0; row < models.size(); ++row) {
    const contexts::Pairing pairing(pairing_rules_of(settings, true, false),
                                    {&models[row].outline, clouds[row], row});
    for (std::uint32_t column = 0; column < row; ++column)
      pairs.push_back(pairing.with({&models[column].outline, clouds[column], column}));
  }
  while (state.KeepRunning())
    benchmark::DoNotOptimize(backend->contexts().distances(matcher_of(settings), {clouds, pairs}));
  state.SetItemsProcessed(state.iterations() * pairs.size());
}

// Of a large matrix it takes only the last rows.
void inv_l1_in_float32(State& state) {
  const Descriptors& models = descriptors(state.range(0));
  const kernels::Symmetry& symmetry = paper_channel().symmetry();
  const std::size_t size = state.range(0);
  const std::size_t start = size > kModels ? (size - 500) / 8 * 8 : 0;
  std::vector<float> matrix(size * size);
  while (state.KeepRunning()) float_inv_l1(symmetry, models.densities, start, matrix);
  state.SetItemsProcessed(state.iterations() * (size * (size + 1) - start * (start + 1)) / 2);
  for (std::size_t row = start; row < size; row += 7) {
    const double exact =
        paper_channel().unit() *
        kernels::reference::invariant_l1(symmetry, models.list[row], models.list[size - 1 - row]);
    if (!(std::abs(matrix[row * size + size - 1 - row] - exact) < 0.003))
      state.SkipWithError("the baseline is wrong");
  }
}

// Items are the pairs that the comparisons made would amount to.
void float32_peak_of_one_core(State& state) {
  std::uint64_t comparisons = 0;
  while (state.KeepRunning()) comparisons += run_float_peak();
  state.SetItemsProcessed(comparisons / paper_channel().symmetry().table.size());
}

template <class... Arguments>
benchmark::internal::Benchmark* add(const std::string& name, const Arguments&... arguments) {
  return benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

void add_backend(const BackendPointer& backend, bool is_gpu, bool is_widest) {
  auto* sums = add("gaussian_sum/" + backend->name(), gaussian_sum, backend)
                   ->ArgNames({"sources", "meshes"});
  for (const std::int64_t count : kSourceCounts) sums->Args({count, 1});
  sums->Args({kSourceCounts[0], 64});
  if (is_gpu) sums->Args({7000, 400});
  add("describe/" + backend->name(), describe, backend, "paper")
      ->ArgNames({"meshes", "channels"})
      ->Args({200, 0})
      ->Args({200, 3});
  for (const std::string preset : {"visible", "default"}) {
    add("describe_" + preset + "/" + backend->name(), describe, backend, preset)
        ->ArgNames({"meshes", "channels"})
        ->Args({200, std::ssize(Recipe::preset(preset).channels)});
  }
  auto* matrices =
      add("inv_l1/" + backend->name(), inv_l1, backend)->ArgName("models")->Arg(kModels);
  if (is_widest) matrices->Arg(kManyModels);
  add_code_benchmarks(backend, is_gpu);
  for (const auto& [name, matching] :
       {std::pair{"hard", Matching::kHard}, {"soft", Matching::kSoft}}) {
    add(std::string("contexts_") + name + "/" + backend->name(), shape_contexts, backend, matching)
        ->ArgName("models")
        ->Arg(is_gpu ? 500 : 100);
  }
}

void add_all() {
  const auto sets = kernels::cpu::instruction_sets();
  for (std::size_t i = 0; i < std::min<std::size_t>(2, sets.size()); ++i)
    add_backend(kernels::cpu::make_backend(sets[i]), false, i == 0);
  if (has_gpu()) {
    const auto call = std::make_shared<Call>(Options{.device = Device::kCuda});
    add_backend(BackendPointer(call, &call->gpu()), true, true);
  }
  add("gaussian_sum/IFGT to 1e-4", gaussian_sum,
      BackendPointer(kernels::reference::ifgt_backend(1e-4)))
      ->ArgNames({"sources", "meshes"})
      ->Args({kSourceCounts[1], 1});
  add("inv_l1/tiled float32", inv_l1_in_float32)->ArgName("models")->Arg(kModels)->Arg(kManyModels);
  add("float32_peak_of_one_core", float32_peak_of_one_core);
  add_cpu_code_benchmarks();
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::optional<tbb::global_control> threads;
  for (const std::string argument : std::span(argv + 1, argc - 1)) {
    const std::string value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--threads=")) {
      threads.emplace(tbb::global_control::max_allowed_parallelism, std::stoul(value));
    } else if (argument.starts_with("--peer-inputs=")) {
      write_for_peers(value, kSourceCounts, descriptors(kManyModels));
    } else {
      throw std::invalid_argument("unknown argument " + argument);
    }
  }
  add_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // They hold streams, which must go before the driver
                                           // does.
  return 0;
}

}  // namespace
}  // namespace shapedex::bench

int main(int argc, char** argv) {
  try {
    return shapedex::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
