#include "shapedex/searcher.h"

#include "host/search/list_searcher.h"
#include "host/store/snapshot.h"

namespace shapedex {

struct Searcher::State {
  State(Index searched, const Metric& metric, Engine runs_on)
      : index(std::move(searched)),
        engine(std::move(runs_on)),
        models({*index.snapshot().encoder, metric, index.snapshot().models(),
                Call({.device = Device::kCpu, .engine = &engine})}) {}

  SearchSummary run(Options options, const std::function<void(Call&)>& work) const {
    options.engine = &engine;
    return run_call(options, [&](Call& call) {
      work(call);
      return call.searched;
    });
  }

  Index index;
  Engine engine;
  ListSearcher models;
};

Searcher::Searcher(Index index, const Metric& metric, const Engine& engine)
    : state_(std::make_shared<State>(std::move(index), metric, engine)) {}

const Index& Searcher::index() const { return state_->index; }
const Engine& Searcher::engine() const { return state_->engine; }

SearchSummary Searcher::query(std::span<const Mesh> meshes, const Nearest& nearest,
                              const NeighborSink& sink, const Options& options) const {
  return state_->run(options,
                     [&](Call& call) { state_->models.search(meshes, nearest, sink, call); });
}

SearchSummary Searcher::neighbors(const Nearest& nearest, const NeighborSink& sink,
                                  const Options& options) const {
  return state_->run(options, [&](Call& call) {
    state_->models.search(index().snapshot().models(), nearest, sink, call, true);
  });
}

SearchSummary Searcher::neighbors_of(const Index& queries, const Nearest& nearest,
                                     const NeighborSink& sink, const Options& options) const {
  require_same_recipe(queries, index());
  return state_->run(options, [&](Call& call) {
    state_->models.search(queries.snapshot().models(), nearest, sink, call);
  });
}

void Searcher::prepare(bool approximate, const Options& options) const {
  state_->run(options, [&](Call& call) { state_->models.prepare(approximate, call); });
}

SearchSummary query(const Index& index, std::span<const Mesh> meshes, const Search& search,
                    const NeighborSink& sink, const Options& options) {
  return Searcher(index, search.metric, engine_of(options))
      .query(meshes, nearest_of(search), sink, options);
}

SearchSummary neighbors(const Index& index, const std::optional<Index>& against,
                        const Search& search, const NeighborSink& sink, const Options& options) {
  if (against) require_same_recipe(index, *against);
  const Searcher searcher(against.value_or(index), search.metric, engine_of(options));
  return against ? searcher.neighbors_of(index, nearest_of(search), sink, options)
                 : searcher.neighbors(nearest_of(search), sink, options);
}

}  // namespace shapedex
