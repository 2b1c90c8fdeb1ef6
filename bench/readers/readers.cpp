// Our readers beside Assimp's, from a file in the page cache. "read" and "assimp" load a mesh
// and no more; "prepare" also checks, centres and welds it. A folder, if one is named, is timed as
// a whole too, and then also with Assimp's triangulation. All of these run on one thread, and
// "threads" gives the gain of a second one.
#include "host/mesh/readers.h"

#include <assimp/postprocess.h>
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <chrono>
#include <cmath>
#include <fstream>
#include <utility>

#include "bench/readers/forms.h"
#include "bench/tools.h"
#include "host/io/file.h"

namespace shapedex::bench {
namespace {

using Load = void (*)(const fs::path&);

void load_raw(const fs::path& file) {
  ModelFile model = open_lone_model(file);
  benchmark::DoNotOptimize(read_model(model).faces.size());
}

void load_prepared(const fs::path& file) { benchmark::DoNotOptimize(Mesh(file).info().area); }

template <unsigned kSteps>
void load_assimp(const fs::path& file) {
  Assimp::Importer importer;
  if (importer.ReadFile(file, kSteps) == nullptr)
    throw std::runtime_error(importer.GetErrorString());
}

// Writing a large model takes far longer than reading it, so the last one is kept.
class ScratchModel {
 public:
  ~ScratchModel() { fs::remove(file_); }

  const fs::path& file(const Form& form, std::int64_t triangles) {
    const fs::path wanted = fs::temp_directory_path() /
                            fmt::format("shapedex-{}-{}-{}", getpid(), triangles, form.name);
    if (wanted != file_) {
      fs::remove(std::exchange(file_, wanted));
      std::ofstream(file_, std::ios::binary) << form.write(torus(triangles));
    }
    return file_;
  }

 private:
  fs::path file_;
};

const fs::path& scratch_file(const Form& form, std::int64_t triangles) {
  static ScratchModel model;
  return model.file(form, triangles);
}

void time_form(benchmark::State& state, const Form& form, Load load) {
  const fs::path& file = scratch_file(form, state.range(0));
  tbb::task_arena(1).execute([&] {
    while (state.KeepRunning()) load(file);
  });
}

// The least wall-clock time to parse and weld, on one thread and on two.
void time_threads(benchmark::State& state, const Form& form) {
  const fs::path& file = scratch_file(form, state.range(0));
  std::array<double, 2> least{INFINITY, INFINITY};
  while (state.KeepRunning()) {
    for (const int threads : {1, 2}) {
      tbb::task_arena(threads).execute([&] {
        ModelFile model = open_lone_model(file);
        const auto start = std::chrono::steady_clock::now();
        benchmark::DoNotOptimize(parse_model(std::move(model)).unit);
        const std::chrono::duration<double, std::milli> time =
            std::chrono::steady_clock::now() - start;
        least[threads - 1] = std::min(least[threads - 1], time.count());
      });
    }
  }
  state.counters["one_ms"] = least[0];
  state.counters["two_ms"] = least[1];
  state.counters["speed_up"] = least[0] / least[1];
}

// A virtual machine can take ten times as long over memory that its host has reclaimed.
benchmark::internal::Benchmark* best_of_five(benchmark::internal::Benchmark* timing) {
  const auto least = [](const std::vector<double>& values) {
    return *std::min_element(values.begin(), values.end());
  };
  return timing->Repetitions(5)
      ->MinTime(0.1)
      ->ComputeStatistics("best", least)
      ->ReportAggregatesOnly();
}

void time_folder(benchmark::State& state, const fs::path& folder, Load load) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (kind_of(file.native()) == FileKind::kMesh) files.push_back(file);
  }
  tbb::task_arena(1).execute([&] {
    while (state.KeepRunning()) {
      for (const fs::path& file : files) load(file);
    }
  });
  state.SetItemsProcessed(state.iterations() * files.size());
}

void register_all(const char* folder) {
  const std::pair<std::string, Load> readers[] = {
      {"/read", load_raw},
      {"/prepare", load_prepared},
      {"/assimp", load_assimp<0>},
      {"/triangulated", load_assimp<aiProcess_Triangulate>}};
  for (const Form& form : kForms) {
    for (const std::int64_t triangles : {form.triangles, 10 * form.triangles}) {
      for (const auto& [reader, load] : std::span(readers, form.assimp_reads_it ? 3 : 1)) {
        best_of_five(
            benchmark::RegisterBenchmark((form.name + reader).c_str(), time_form, form, load))
            ->Arg(triangles);
      }
    }
    if (form.triangles == Form().triangles) {
      benchmark::RegisterBenchmark((form.name + std::string("/threads")).c_str(), time_threads,
                                   form)
          ->Arg(10 * form.triangles)
          ->Iterations(7);
    }
  }
  for (const auto& [reader, load] : std::span(readers, folder != nullptr ? 4 : 0)) {
    best_of_five(
        benchmark::RegisterBenchmark(("folder" + reader).c_str(), time_folder, folder, load));
  }
}

}  // namespace

int readers_main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  register_all(argc > 1 ? argv[1] : nullptr);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace shapedex::bench
