// Exact top-k and radius search, a band of queries at a time.
#include <atomic>
#include <numeric>

#include "host/search/comparison.h"

namespace shapedex {
namespace {

constexpr double kPrunedWorkShare = 0.1;

struct Band {
  std::vector<std::vector<kernels::Hit>> hits;
  SearchSummary summary;
};

SearchSummary search_all(const Comparison& comparison, const Search& search, bool skip_self,
                         const NeighborSink& sink, Job& job) {
  if (search.k == 0) throw UsageError("k must be at least 1");
  if (!(search.radius >= 0)) throw UsageError("a radius must be 0 or more");
  const std::size_t k = std::min(search.k, comparison.columns()) + (skip_self ? 1 : 0);

  // A quarter of the memory for hits, which are held about four times over, and the rest for a
  // tile.
  const std::uint64_t memory = comparison.tile_memory();
  const std::size_t band_rows = std::clamp<std::size_t>(
      memory / 4 / (4 * k * sizeof(kernels::Hit) + comparison.model_bytes()), 1,
      std::clamp<std::size_t>(comparison.rows(), 1, comparison.appetite().search_rows));
  constexpr std::size_t kMostPairs = std::size_t{1} << 28;
  const std::size_t tile_columns = std::clamp<std::size_t>(
      memory / 4 * 3 / (band_rows * sizeof(float) + comparison.model_bytes()), 1,
      kMostPairs / band_rows);
  const std::vector<Range> tiles = pieces({0, comparison.columns()}, tile_columns);

  SearchSummary summary;
  std::atomic<std::uint64_t> pairs_done = 0;
  std::vector<Neighbor> neighbors;
  for (const Range round :
       pieces({0, comparison.rows()}, band_rows * comparison.appetite().calls)) {
    const std::vector<Range> ranges = pieces(round, band_rows);
    std::vector<Band> bands(ranges.size());
    comparison.overlap(bands.size(), [&](std::size_t b) {
      bands[b].hits.resize(ranges[b].size());
      // Names that sort together are often alike, and good early hits prune the other tiles.
      const std::size_t first = skip_self ? ranges[b].begin / tile_columns : 0;
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Range columns = tiles[(first + i) % tiles.size()];
        comparison.add_nearest(ranges[b], columns, k, search.radius, bands[b].hits,
                               bands[b].summary);
        job.report({"pairs", pairs_done += ranges[b].size() * columns.size(),
                    comparison.rows() * comparison.columns()});
      }
    });
    std::size_t row = round.begin;
    for (const Band& band : bands) {
      summary.pairs += band.summary.pairs;
      summary.refined += band.summary.refined;
      for (const auto& hits : band.hits) {
        neighbors.clear();
        for (const auto [distance, column] : hits) {
          if (neighbors.size() < search.k && !(skip_self && column == row))
            neighbors.push_back({distance, column});
        }
        sink(row++, neighbors);
      }
    }
  }
  return summary;
}

std::vector<Record> describe_queries(const Encoder& encoder, std::span<const Mesh> meshes,
                                     kernels::Backend& backend) {
  constexpr std::size_t kBatchFaces = std::size_t{4} << 20;
  std::vector<Record> records;
  std::vector<const PreparedMesh*> batch;
  std::size_t faces = 0;
  for (const Mesh& mesh : meshes) {
    batch.push_back(&mesh.prepared());
    faces += std::max<std::size_t>(mesh.prepared().faces.size(), 4096);
    if (faces < kBatchFaces && &mesh != &meshes.back()) continue;
    for (Record& record : encoder.describe(backend, std::exchange(batch, {})))
      records.push_back(std::move(record));
    faces = 0;
  }
  return records;
}

}  // namespace

SearchSummary query(const Index& index, std::span<const Mesh> meshes, const Search& search,
                    const NeighborSink& sink, const Options& options) {
  return run_job(options, [&](Job& job) {
    const Encoder& encoder = *index.snapshot().encoder;
    std::vector<Slot> slots(meshes.size());
    std::iota(slots.begin(), slots.end(), 0);
    // The comparison chooses the device, so it comes before the descriptors that it will read.
    Segment described(encoder.fields(), {});
    const Comparison comparison(encoder, search.metric, {{&described, 1}, slots},
                                index.snapshot().models(), kPrunedWorkShare, job);
    described = Segment(encoder.fields(), describe_queries(encoder, meshes, job.backend(0)));
    return search_all(comparison, search, false, sink, job);
  });
}

SearchSummary neighbors(const Index& index, const std::optional<Index>& against,
                        const Search& search, const NeighborSink& sink, const Options& options) {
  if (against) require_same_recipe(index, *against);
  return run_job(options, [&](Job& job) {
    const Comparison comparison(*index.snapshot().encoder, search.metric, index.snapshot().models(),
                                against.value_or(index).snapshot().models(), kPrunedWorkShare, job);
    return search_all(comparison, search, !against, sink, job);
  });
}

}  // namespace shapedex
