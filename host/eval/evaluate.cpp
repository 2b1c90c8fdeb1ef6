#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <numeric>

#include "host/eval/labels.h"
#include "host/eval/matrix_file.h"
#include "host/eval/scorer.h"
#include "host/io/hash.h"
#include "host/search/comparison.h"

namespace shapedex {
namespace {

// The models to score, in the order that settles ties, with their classes.
struct Benchmark {
  std::vector<std::uint32_t> models;
  std::vector<std::int32_t> classes;
};

std::vector<std::uint32_t> first_numbers(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Benchmark benchmark_of(std::span<const std::string> names, const LabelSource& source, Job& job) {
  if (source.file.empty())
    return {first_numbers(names.size()), classes_from_names(names, source.pattern)};
  if (!source.pattern.empty()) throw UsageError("give a label file or a label pattern, not both");
  Labels labels = read_labels(source.file);
  Benchmark benchmark{models_of(labels, names), std::move(labels.classes)};
  if (names.size() > benchmark.models.size()) {
    job.note(fmt::format("{} of {} models have no label and are left out",
                         names.size() - benchmark.models.size(), names.size()));
  }
  return benchmark;
}

void score_rows(const Comparison& comparison, Scorer& scorer, Job& job) {
  const std::size_t size = comparison.rows();
  const std::size_t edge = comparison.tile_edge();
  const std::size_t band_rows =
      std::clamp<std::size_t>(job.memory() / 3 / (size * sizeof(float)), 1, edge);
  const std::vector<Range> tiles = pieces({0, size}, edge);
  for (const Range rows : pieces({0, size}, band_rows)) {
    std::vector<std::vector<float>> band(tiles.size());
    std::atomic<std::uint64_t> done = rows.begin * size;
    comparison.overlap(tiles.size(), [&](std::size_t i) {
      band[i] = comparison.distances(rows, tiles[i]);
      job.report({"pairs", done += band[i].size(), size * size});
    });
    tbb::parallel_for(std::size_t{0}, rows.size(), [&](std::size_t row) {
      std::vector<float> whole(size);
      for (std::size_t i = 0; i < tiles.size(); ++i)
        std::copy_n(&band[i][row * tiles[i].size()], tiles[i].size(), &whole[tiles[i].begin]);
      scorer.add(rows.begin + row, whole);
    });
  }
}

// Returns `work()`, with the file's name on any complaint about its contents.
template <class Work>
auto about(const fs::path& file, const Work& work) {
  try {
    return work();
  } catch (const DataError& error) {
    throw DataError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

Benchmark benchmark_of(const fs::path& file, std::size_t size, const LabelSource& source,
                       Job& job) {
  const auto require_size = [&](std::size_t expected, const fs::path& list) {
    if (size == expected) return;
    throw DataError(
        fmt::format("{0}: the matrix has the wrong size: it is {1} x {1}, but {2} lists {3} models",
                    file.string(), size, list.string(), expected));
  };
  if (const auto names = about(file, [&] { return read_row_names(file); })) {
    require_size(names->size(), row_names_path(file));
    return benchmark_of(*names, source, job);
  }
  if (source.file.empty())
    throw UsageError(
        fmt::format("without {}, a matrix needs a label file", row_names_path(file).string()));
  Labels labels = read_labels(source.file);
  require_size(labels.models.size(), source.file);
  return {first_numbers(size), std::move(labels.classes)};
}

}  // namespace

Evaluation evaluate(const Index& index, const LabelSource& labels, const Metric& metric,
                    const Options& options) {
  return run_job(options, [&](Job& job) {
    const Snapshot& snapshot = index.snapshot();
    Benchmark benchmark = benchmark_of(snapshot.names, labels, job);
    Scorer scorer(std::move(benchmark.classes));
    const std::vector<Slot> slots = snapshot.slots_of(benchmark.models);
    const ModelList models{snapshot.segments, slots};
    score_rows(Comparison(*snapshot.encoder, metric, models, models, 1, job), scorer, job);
    return scorer.evaluation();
  });
}

Evaluation evaluate_matrix(const fs::path& file, const LabelSource& labels,
                           const Options& options) {
  return run_job(options, [&](Job& job) {
    if (!fs::exists(file)) throw FileError(file.string() + " does not exist");
    const MatrixFormat format = matrix_format(file);
    const MappedFile mapped(file);
    const auto drop_pages = [&] {
      if (mapped.bytes().size() > job.memory() / 2) mapped.drop_pages();
    };
    const SquareMatrix matrix =
        about(file, [&] { return SquareMatrix(bytes_of(mapped.bytes()), format, drop_pages); });
    Benchmark benchmark = benchmark_of(file, matrix.size(), labels, job);
    Scorer scorer(std::move(benchmark.classes));
    const std::vector<std::uint32_t>& models = benchmark.models;
    for (const Range rows : pieces({0, models.size()}, 1 + job.memory() / 64 / matrix.size())) {
      tbb::parallel_for(rows.begin, rows.end, [&](std::size_t query) {
        const std::vector<float> stored = about(file, [&] { return matrix.row(models[query]); });
        std::vector<float> distances(models.size());
        for (std::size_t i = 0; i < models.size(); ++i) distances[i] = stored[models[i]];
        scorer.add(query, distances);
      });
      drop_pages();
      job.report({"rows", rows.end, models.size()});
    }
    return scorer.evaluation();
  });
}

}  // namespace shapedex
