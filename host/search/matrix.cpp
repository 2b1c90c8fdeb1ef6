// A whole matrix to a file, in square tiles. Of a symmetric one, only the lower half is computed.
#include <fmt/format.h>

#include <atomic>

#include "host/eval/labels.h"
#include "host/io/hash.h"
#include "host/schedule/stopwatch.h"
#include "host/search/partial_matrix.h"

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

void fill_matrix(const Comparison& comparison, PartialMatrix& matrix, Job& job) {
  constexpr double kSecondsBetweenMarks = 2;
  const std::size_t edge = comparison.tile_edge();
  const bool symmetric = comparison.is_symmetric();
  std::size_t finished = matrix.finished_rows();
  if (finished > 0)
    job.note(fmt::format("resuming after row {} of {}", finished, comparison.rows()));
  std::atomic<std::uint64_t> done = finished * (symmetric ? finished : comparison.columns());
  Stopwatch since_mark;
  try {
    for (const Range rows : pieces({finished, comparison.rows()}, edge)) {
      std::vector<Range> tiles = pieces({0, symmetric ? rows.begin : comparison.columns()}, edge);
      if (symmetric) tiles.push_back(rows);
      comparison.overlap(tiles.size(), [&](std::size_t i) {
        job.report({"pairs", done, comparison.rows() * comparison.columns()});
        const Range columns = tiles[i];
        const std::vector<float> tile = comparison.distances(rows, columns);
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

    const Comparison comparison(*own.encoder, request.metric, rows, columns,
                                request.against ? 1 : 0.5, job);
    const std::string settings =
        fmt::format("{} {} {} {}", index.recipe().toml(), fmt::join(request.metric.channels, ","),
                    request.metric.invariant, comparison.is_symmetric());
    PartialMatrix matrix(
        file, rows.size(), columns.size(),
        hash_of(other, columns.slots, hash_of(own, rows.slots, short_hash(settings))));
    fill_matrix(comparison, matrix, job);
    matrix.publish(row_names, request.against ? other.names : row_names);
  });
}

}  // namespace shapedex
