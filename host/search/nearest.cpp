// Top-k and radius search.
#include "host/search/nearest.h"

#include <numeric>

#include "host/search/reranker.h"

namespace shapedex {
namespace {

// Re-ranking also searches for the neighbours of each shape that a query's region reaches.
void choose_device(const Encoder& encoder, const Metric& metric, std::size_t rows,
                   std::size_t columns, Call& call) {
  if (metric.rerank) rows += std::min(rows * Region::kMostMembers, columns);
  const double pairs = static_cast<double>(rows) * static_cast<double>(columns);
  call.backend(MetricTerms(encoder, metric).core_seconds(kPrunedWorkShare * pairs));
}

}  // namespace

HeldModels::HeldModels(const Encoder& encoder, std::span<const Record> records)
    : segment_(encoder.fields(), records), slots_(records.size()) {
  std::iota(slots_.begin(), slots_.end(), 0);
}

HeldModels describe_queries(const Encoder& encoder, std::span<const Mesh> meshes,
                            const Metric& metric, std::size_t columns, Call& call) {
  constexpr std::size_t kBatchFaces = std::size_t{4} << 20;
  choose_device(encoder, metric, meshes.size(), columns, call);
  std::vector<Record> records;
  std::vector<const PreparedMesh*> batch;
  std::size_t faces = 0;
  for (const Mesh& mesh : meshes) {
    batch.push_back(&mesh.prepared());
    faces += std::max<std::size_t>(mesh.prepared().faces.size(), 4096);
    if (faces < kBatchFaces && &mesh != &meshes.back()) continue;
    for (Record& record : encoder.describe(call.backend(0), std::exchange(batch, {})))
      records.push_back(std::move(record));
    faces = 0;
    call.report({"meshes", records.size(), meshes.size()});
  }
  return {encoder, records};
}

SearchSummary search_models(const Encoder& encoder, ModelList rows, ModelList columns,
                            const Search& search, bool skip_self, const NeighborSink& sink,
                            Call& call) {
  if (search.k == 0) throw UsageError("k must be at least 1");
  if (!(search.radius >= 0)) throw UsageError("a radius must be 0 or more");
  if (search.approximate && search.k == SIZE_MAX)
    throw UsageError("approximate search needs a k, even with a radius");
  choose_device(encoder, search.metric, search.approximate ? 0 : rows.size(), columns.size(), call);
  const std::size_t k = std::clamp<std::size_t>(columns.size(), 1, search.k) + (skip_self ? 1 : 0);

  std::vector<Neighbor> neighbors;
  const auto pass_on = [&](std::size_t row, std::span<const kernels::Hit> hits) {
    neighbors.clear();
    for (const auto [distance, column] : hits) {
      if (neighbors.size() < search.k && !(skip_self && column == row))
        neighbors.push_back({distance, column});
    }
    sink(row, neighbors);
  };
  if (search.metric.rerank) {
    Reranker reranker(encoder, search.metric, rows, columns, search.approximate, call);
    reranker.find(k, search.radius, pass_on);
    reranker.finder().note_recall(rows, Region::kSeeds + (skip_self ? 1 : 0), kAnyDistance,
                                  skip_self);
    return reranker.finder().summary();
  }
  Finder finder(encoder, search.metric, rows, columns, search.approximate, call);
  finder.find(rows, k, search.radius, pass_on);
  finder.note_recall(rows, k, search.radius, skip_self);
  return finder.summary();
}

SearchSummary query(const Index& index, std::span<const Mesh> meshes, const Search& search,
                    const NeighborSink& sink, const Options& options) {
  return run_call(options, [&](Call& call) {
    const Encoder& encoder = *index.snapshot().encoder;
    const HeldModels queries = describe_queries(encoder, meshes, search.metric, index.size(), call);
    return search_models(encoder, queries.models(), index.snapshot().models(), search, false, sink,
                         call);
  });
}

SearchSummary neighbors(const Index& index, const std::optional<Index>& against,
                        const Search& search, const NeighborSink& sink, const Options& options) {
  if (against) require_same_recipe(index, *against);
  return run_call(options, [&](Call& call) {
    return search_models(*index.snapshot().encoder, index.snapshot().models(),
                         against.value_or(index).snapshot().models(), search, !against, sink, call);
  });
}

}  // namespace shapedex
