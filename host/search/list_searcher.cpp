#include "host/search/list_searcher.h"

#include <algorithm>

namespace shapedex {

HeldModels describe_meshes(const Encoder& encoder, std::span<const Mesh> meshes, Call& call) {
  constexpr std::size_t kBatchFaces = std::size_t{4} << 20;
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
  return {encoder.fields(), records};
}

void check_nearest(const Nearest& nearest) {
  if (nearest.k == 0) throw UsageError("k must be at least 1");
  if (!(nearest.radius >= 0)) throw UsageError("a radius must be 0 or more");
  if (nearest.approximate && nearest.k == SIZE_MAX)
    throw UsageError("approximate search needs a k, even with a radius");
}

// Re-ranking also searches for the neighbours of each shape that a query's region reaches.
void ListSearcher::choose_device(std::size_t rows, Call& call) const {
  if (columns_.metric().rerank) rows += std::min(rows * Region::kMostMembers, columns_.size());
  columns_.backend_for(kPrunedWorkShare * static_cast<double>(rows), call);
}

const Reranker& ListSearcher::reranker(bool approximate, Call& call) const {
  return rerankers_[approximate ? 1 : 0].get(call, [&] { return Reranker(columns_, approximate); });
}

void ListSearcher::search(ModelList rows, const Nearest& nearest, const NeighborSink& sink,
                          Call& call, bool skip_self) const {
  check_nearest(nearest);
  // A plain exact search chooses for itself, once it knows how much its bounds leave.
  if (nearest.approximate || columns_.metric().rerank || columns_.metric().shortlist ||
      call.runner() != nullptr)
    choose_device(rows.size(), call);
  const std::size_t k =
      std::clamp<std::size_t>(columns_.size(), 1, nearest.k) + (skip_self ? 1 : 0);

  std::vector<Neighbor> neighbors;
  const auto pass_on = [&](std::size_t row, std::span<const kernels::Hit> hits) {
    neighbors.clear();
    for (const auto [distance, column] : hits) {
      if (neighbors.size() < nearest.k && !(skip_self && column == row))
        neighbors.push_back({distance, column});
    }
    sink(row, neighbors);
  };
  const auto turn = columns_.pages->take_turn(call);
  if (columns_.metric().rerank)
    return reranker(nearest.approximate, call).find(rows, k, nearest.radius, pass_on, call);
  const Finder& finder = finder_.get(call, [&] { return Finder(columns_); });
  finder.find(rows, k, nearest.radius, pass_on, call,
              nearest.approximate ? finder.probing_for(rows, k, call) : Probing());
}

void ListSearcher::search(std::span<const Mesh> meshes, const Nearest& nearest,
                          const NeighborSink& sink, Call& call) const {
  choose_device(meshes.size(), call);
  search(describe_meshes(*columns_.encoder, meshes, call).models(), nearest, sink, call);
}

void ListSearcher::find_discounted(ModelList rows, Range some, bool approximate,
                                   const Reranker::PairTest& is_wanted, const HitSink& sink,
                                   Call& call) const {
  choose_device(some.size(), call);
  const auto turn = columns_.pages->take_turn(call);
  reranker(approximate, call).find_discounted(rows, some, is_wanted, sink, call);
}

void ListSearcher::prepare(bool approximate, Call& call) const {
  if (columns_.size() == 0) return;
  const auto turn = columns_.pages->take_turn(call);
  if (columns_.metric().rerank) {
    choose_device(columns_.size(), call);
    reranker(approximate, call).graph().prepare_for_outsiders(call);
  }
  // One of the models, as if it came from a mesh.
  const Slot slot = columns_.models.slots[0];
  const std::array record{columns_.models.segments[segment_of(slot)].record(row_of(slot))};
  search(
      HeldModels(columns_.encoder->fields(), record).models(), {.k = 1, .approximate = approximate},
      [](std::size_t, std::span<const Neighbor>) {}, call);
}

}  // namespace shapedex
