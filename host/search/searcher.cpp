#include "shapedex/searcher.h"

#include <fmt/core.h>

#include "host/search/index_searcher.h"

namespace shapedex {
namespace {

Queries entries_as_queries(const Index& index, const Nearest& nearest) {
  const Listing& listing = *index.snapshot().listing;
  const auto sizes_of = [&](std::size_t entry) {
    if (nearest.filter.size_within && !index.size_of(entry)) refuse_unmeasured(listing.name(entry));
    return QuerySizes{listing.size_of(entry), listing.size_of(listing.file_of(entry))};
  };
  return {index.snapshot().entries(), {0, listing.entries()}, sizes_of};
}

void require_entry(const Index& index, std::uint32_t model) {
  if (model >= index.size() + index.part_count())
    throw UsageError(fmt::format("the index has no model {}", model));
}

}  // namespace

struct Searcher::State {
  State(Index searched, const Metric& metric, Engine runs_on)
      : index(std::move(searched)),
        engine(std::move(runs_on)),
        models(index.snapshot(), metric, Call({.device = Device::kCpu, .engine = &engine})) {}

  SearchSummary run(Options options, const std::function<void(Call&)>& work) const {
    options.engine = &engine;
    return run_call(options, [&](Call& call) {
      work(call);
      return call.searched;
    });
  }

  Index index;
  Engine engine;
  IndexSearcher models;
};

Searcher::Searcher(Index index, const Metric& metric, const Engine& engine)
    : state_(std::make_shared<State>(std::move(index), metric, engine)) {}

const Index& Searcher::index() const { return state_->index; }
const Engine& Searcher::engine() const { return state_->engine; }

SearchSummary Searcher::query(std::span<const Mesh> meshes, const Nearest& nearest,
                              const NeighborSink& sink, const Options& options) const {
  const auto sizes_of = [&](std::size_t mesh) {
    const Size size = meshes[mesh].size();
    return QuerySizes{size, size};
  };
  return state_->run(options, [&](Call& call) {
    state_->models.all().choose_device(meshes.size(), call);
    const HeldModels held = describe_meshes(*index().snapshot().encoder, meshes, call);
    state_->models.search({held.models(), {0, meshes.size()}, sizes_of}, nearest, sink, call);
  });
}

SearchSummary Searcher::neighbors(const Nearest& nearest, const NeighborSink& sink,
                                  const Options& options) const {
  Queries own = entries_as_queries(index(), nearest);
  own.are_own = true;
  return state_->run(options, [&](Call& call) { state_->models.search(own, nearest, sink, call); });
}

SearchSummary Searcher::neighbors_of(std::uint32_t model, const Nearest& nearest,
                                     const NeighborSink& sink, const Options& options) const {
  require_entry(index(), model);
  Queries own = entries_as_queries(index(), nearest);
  own.range = {model, model + 1};
  own.are_own = true;
  return state_->run(options, [&](Call& call) { state_->models.search(own, nearest, sink, call); });
}

SearchSummary Searcher::neighbors_of(const Index& queries, const Nearest& nearest,
                                     const NeighborSink& sink, const Options& options) const {
  require_same_recipe(queries, index());
  return state_->run(options, [&](Call& call) {
    state_->models.search(entries_as_queries(queries, nearest), nearest, sink, call);
  });
}

std::vector<std::uint32_t> Searcher::passing(const Filter& filter) const {
  return run_call({.device = Device::kCpu, .engine = &engine()},
                  [&](Call&) { return state_->models.passing(filter); });
}

std::vector<std::uint32_t> Searcher::copies_of(std::uint32_t model, const Filter& filter) const {
  require_entry(index(), model);
  return with_library_errors([&] { return state_->models.copies_of(model, filter); });
}

void Searcher::prepare(bool approximate, const Options& options) const {
  state_->run(options, [&](Call& call) { state_->models.all().prepare(approximate, call); });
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
