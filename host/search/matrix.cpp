// A whole matrix to a file, in square tiles. Of a symmetric one, only the lower half is computed.
#include <fmt/format.h>

#include <atomic>

#include "host/eval/labels.h"
#include "host/io/hash.h"
#include "host/schedule/stopwatch.h"
#include "host/search/partial_matrix.h"
#include "host/search/reranker.h"

namespace shapedex {
namespace {

std::vector<float> transposed(const std::vector<float>& tile, std::size_t rows,
                              std::size_t columns) {
  constexpr std::size_t kLine = 16;
  std::vector<float> result(tile.size());
  for (const Range some : pieces({0, rows}, kLine)) {
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = some.begin; row < some.end; ++row)
        result[column * rows + row] = tile[row * columns + column];
    }
  }
  return result;
}

void fill_matrix(const Comparison& comparison, Reranker* reranker, PartialMatrix& matrix,
                 Job& job) {
  constexpr double kSecondsBetweenMarks = 2;
  const std::size_t edge = comparison.tile_edge();
  const std::size_t band_rows = reranker != nullptr ? std::min(edge, reranker->band_rows()) : edge;
  const bool symmetric = comparison.is_symmetric() && reranker == nullptr;
  std::size_t finished = matrix.finished_rows();
  if (finished > 0)
    job.note(fmt::format("resuming after row {} of {}", finished, comparison.rows()));
  std::atomic<std::uint64_t> done = finished * (symmetric ? finished : comparison.columns());
  Stopwatch since_mark;
  try {
    for (const Range rows : pieces({finished, comparison.rows()}, band_rows)) {
      const std::vector<Diffusion> diffusions =
          reranker != nullptr ? reranker->diffuse(rows) : std::vector<Diffusion>();
      std::vector<Range> tiles = pieces({0, symmetric ? rows.begin : comparison.columns()}, edge);
      if (symmetric) tiles.push_back(rows);
      comparison.overlap(tiles.size(), [&](std::size_t i) {
        job.report({"pairs", done, comparison.rows() * comparison.columns()});
        const Range columns = tiles[i];
        std::vector<float> tile = comparison.distances(rows, columns);
        for (std::size_t row = 0; row < diffusions.size(); ++row)
          reranker->graph().apply(diffusions[row], columns,
                                  std::span(tile).subspan(row * columns.size()));
        matrix.write(rows, columns, tile);
        const bool has_mirror = symmetric && columns != rows;
        if (has_mirror) matrix.write(columns, rows, transposed(tile, rows.size(), columns.size()));
        done += tile.size() * (has_mirror ? 2 : 1);
      });
      finished = rows.end;
      if (since_mark.seconds() < kSecondsBetweenMarks) continue;
      matrix.mark_finished(finished);
      since_mark.lap();
    }
  } catch (const Cancelled&) {
    matrix.mark_finished(finished);
    throw;
  }
}

std::uint64_t hash_of(const Snapshot& snapshot, std::span<const Slot> slots, std::uint64_t seed) {
  return short_hash(bytes_of(slots), snapshot.segments_hash ^ seed);
}

}  // namespace

void write_matrix(const Index& index, const MatrixRequest& request, const fs::path& file,
                  const Options& options) {
  if (request.against) require_same_recipe(index, *request.against);
  run_job(options, [&](Job& job) {
    const Snapshot& own = index.snapshot();
    ModelList rows = own.models();
    std::span<const std::string> row_names = own.names;
    std::vector<Slot> labelled_slots;
    std::vector<std::string> labelled_names;
    if (!request.labels.empty()) {
      const std::vector<std::uint32_t> models = models_of(read_labels(request.labels), own.names);
      for (const std::uint32_t model : models) labelled_names.push_back(own.names[model]);
      rows.slots = labelled_slots = own.slots_of(models);
      row_names = labelled_names;
    }
    const Snapshot& other = request.against ? request.against->snapshot() : own;
    const ModelList columns = request.against ? other.models() : rows;

    const Metric& metric = request.metric;
    const Comparison comparison(*own.encoder, metric, rows, columns,
                                request.against || metric.rerank ? 1 : 0.5, job);
    std::string settings = fmt::format(
        "{} {} {} {} {} {} {} {}", index.recipe().toml(), fmt::join(metric.channels, ","),
        metric.invariant, metric.distinguish_mirrors, metric.size_weight,
        metric.assumed_metres_per_unit, metric.rerank, comparison.is_symmetric());
    if (metric.matching)
      settings += fmt::format(" matching {}", static_cast<int>(*metric.matching));
    if (const auto& list = metric.shortlist)
      settings +=
          fmt::format(" shortlist {} {} {}", list->models, list->share, fmt::join(list->by, ","));
    PartialMatrix matrix(
        file, rows.size(), columns.size(),
        hash_of(other, columns.slots, hash_of(own, rows.slots, short_hash(settings))));
    std::optional<Reranker> reranker;
    if (metric.rerank) reranker.emplace(*own.encoder, metric, rows, columns, false, job);
    fill_matrix(comparison, reranker ? &*reranker : nullptr, matrix, job);
    matrix.publish(row_names, request.against ? other.names : row_names);
  });
}

}  // namespace shapedex
