#include <fmt/core.h>

#include <atomic>
#include <numeric>

#include "host/eval/labels.h"
#include "host/eval/matrix_file.h"
#include "host/eval/matrix_graph.h"
#include "host/eval/scorer.h"
#include "host/io/hash.h"
#include "host/schedule/workers.h"
#include "host/search/reranker.h"

namespace shapedex {
namespace {

// The models to score, in the order that settles ties.
using Benchmark = LabelledModels;

std::vector<std::uint32_t> first_numbers(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Benchmark benchmark_of(std::span<const std::string> names, const LabelSource& source, Job& job) {
  Benchmark benchmark = labelled_models(names, source);
  if (names.size() > benchmark.models.size()) {
    job.note(fmt::format("{} of {} models have no label and are left out",
                         names.size() - benchmark.models.size(), names.size()));
  }
  return benchmark;
}

// Scores the plain distances and, if it is given a graph, the re-ranked ones.
class Scorers {
 public:
  explicit Scorers(const std::vector<std::int32_t>& classes)
      : plain_(classes), classes_(&classes) {}

  void rerank_on(NeighborGraph& graph) {
    graph_ = &graph;
    reranked_.emplace(*classes_);
  }

  /// `distances_from(row)` is called from several threads at once.
  template <class Distances>
  void add(Range rows, const Distances& distances_from, Job& job) {
    const std::vector<Diffusion> diffusions =
        reranked_ ? graph_->diffuse_from_models(rows) : std::vector<Diffusion>();
    share_out(rows.size(), job.threads(), [&](std::size_t i) {
      std::vector<float> distances = distances_from(rows.begin + i);
      plain_.add(rows.begin + i, distances);
      if (!reranked_) return;
      graph_->apply(diffusions[i], {0, distances.size()}, distances);
      reranked_->add(rows.begin + i, distances);
    });
  }

  [[nodiscard]] Evaluation evaluation() const {
    const Evaluation plain = plain_.evaluation();
    if (!reranked_) return plain;
    Evaluation result = reranked_->evaluation();
    result.plain = Averages{plain.micro, plain.macro};
    return result;
  }

 private:
  Scorer plain_;
  const std::vector<std::int32_t>* classes_;
  NeighborGraph* graph_ = nullptr;
  std::optional<Scorer> reranked_;
};

void score_rows(const Comparison& comparison, Scorers& scorers, Job& job) {
  const std::size_t size = comparison.rows();
  const std::size_t edge = comparison.tile_edge();
  const std::size_t band_rows = std::clamp<std::size_t>(
      job.memory() / 3 / (size * sizeof(float) + NeighborGraph::kDiffusionBytes), 1, edge);
  const std::vector<Range> tiles = pieces({0, size}, edge);
  for (const Range rows : pieces({0, size}, band_rows)) {
    std::vector<std::vector<float>> band(tiles.size());
    std::atomic<std::uint64_t> done = rows.begin * size;
    comparison.overlap(tiles.size(), [&](std::size_t i) {
      band[i] = comparison.distances(rows, tiles[i]);
      job.report({"pairs", done += band[i].size(), size * size});
    });
    const auto whole_row = [&](std::size_t row) {
      std::vector<float> whole(size);
      for (std::size_t i = 0; i < tiles.size(); ++i)
        std::copy_n(&band[i][(row - rows.begin) * tiles[i].size()], tiles[i].size(),
                    &whole[tiles[i].begin]);
      return whole;
    };
    scorers.add(rows, whole_row, job);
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
  return {first_numbers(size), std::move(labels.classes), {}};
}

Evaluation score_matrix(const fs::path& file, const LabelSource& labels, bool rerank, Job& job) {
  if (!fs::exists(file)) throw FileError(file.string() + " does not exist");
  const MatrixFormat format = matrix_format(file);
  const MappedFile mapped(file);
  const auto drop_pages = [&] {
    if (mapped.bytes().size() > job.memory() / 2) mapped.drop_pages();
  };
  const SquareMatrix matrix =
      about(file, [&] { return SquareMatrix(bytes_of(mapped.bytes()), format, drop_pages); });
  const Benchmark benchmark = benchmark_of(file, matrix.size(), labels, job);
  Scorers scorers(benchmark.classes);
  const std::vector<std::uint32_t>& models = benchmark.models;
  const BandedRows rows{
      models.size(), 1 + job.memory() / 64 / (matrix.size() + NeighborGraph::kDiffusionBytes / 4),
      [&](std::size_t query) {
        const std::vector<float> stored = about(file, [&] { return matrix.row(models[query]); });
        std::vector<float> distances(models.size());
        for (std::size_t i = 0; i < models.size(); ++i) distances[i] = stored[models[i]];
        return distances;
      },
      [&](std::size_t done) {
        drop_pages();
        job.report({"rows", done, models.size()});
      }};
  std::optional<MatrixGraph> graph;
  if (rerank) scorers.rerank_on(graph.emplace(rows, file.string(), job).graph());
  for (const Range band : pieces({0, rows.size}, rows.band_size)) {
    scorers.add(band, rows.row, job);
    rows.after_band(band.end);
  }
  return scorers.evaluation();
}

}  // namespace

Evaluation evaluate(const Index& index, const LabelSource& labels, const Metric& metric,
                    const Options& options) {
  return run_job(options, [&](Job& job) {
    const Snapshot& snapshot = index.snapshot();
    const Benchmark benchmark = benchmark_of(snapshot.names, labels, job);
    Scorers scorers(benchmark.classes);
    const std::vector<Slot> slots = snapshot.slots_of(benchmark.models);
    const ModelList models{snapshot.segments, slots};
    const Comparison comparison(*snapshot.encoder, metric, models, models, 1, job);
    std::optional<Reranker> reranker;
    if (metric.rerank)
      scorers.rerank_on(
          reranker.emplace(*snapshot.encoder, metric, models, models, false, job).graph());
    score_rows(comparison, scorers, job);
    return scorers.evaluation();
  });
}

Evaluation evaluate_matrix(const fs::path& file, const LabelSource& labels,
                           const Options& options) {
  return run_job(options, [&](Job& job) { return score_matrix(file, labels, false, job); });
}

Evaluation evaluate_reranked_matrix(const fs::path& file, const LabelSource& labels,
                                    const Options& options) {
  return run_job(options, [&](Job& job) { return score_matrix(file, labels, true, job); });
}

}  // namespace shapedex
