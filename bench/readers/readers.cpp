// Our readers beside Assimp's, from a file in the page cache. "read" and "assimp" load a mesh
// and no more; "prepare" also checks, centres and welds it. A folder, if one is named, is timed as
// a whole too, and then also with Assimp's triangulation.
#include "host/mesh/readers.h"

#include <assimp/postprocess.h>
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <assimp/Importer.hpp>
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

void time_form(benchmark::State& state, const Form& form, Load load) {
  static ScratchModel model;
  const fs::path& file = model.file(form, state.range(0));
  while (state.KeepRunning()) load(file);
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
  while (state.KeepRunning()) {
    for (const fs::path& file : files) load(file);
  }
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
