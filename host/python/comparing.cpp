// Searches, matrices and classes.
#include "host/python/call.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

// All queries' lists, end to end.
class HitLists {
 public:
  /// With `are_own`, the queries are the searcher's models.
  NeighborSink sink(const Searcher& searcher, const Search& search, bool are_own = false) {
    return [&, are_own](std::size_t query, std::span<const Neighbor> found) {
      for (const auto [distance, model] : found) {
        distances_.push_back(distance);
        models_.push_back(model);
        if (!search.fold_copies) continue;
        const std::vector<std::uint32_t> copies = searcher.copies_of(model, search.filter);
        copies_.push_back(copies.size() - (are_own ? std::ranges::count(copies, query) : 0));
      }
      offsets_.push_back(std::ssize(models_));
    };
  }

  void add(std::span<const ScanMatch> matches) {
    if (!fits_) fits_.emplace();
    for (const auto& [model, fit] : matches) {
      distances_.push_back(static_cast<float>(fit.cost));
      models_.push_back(model);
      fits_->push_back(fit);
    }
    offsets_.push_back(std::ssize(models_));
  }

  nb::tuple take() {
    return nb::make_tuple(numpy_of(std::move(offsets_)), numpy_of(std::move(models_)),
                          numpy_of(std::move(distances_)),
                          copies_.empty() ? nb::none() : numpy_of(std::move(copies_)),
                          fits_ ? nb::object(python_of(*fits_)) : nb::none());
  }

 private:
  std::vector<std::int64_t> offsets_{0};
  std::vector<std::uint32_t> models_, copies_;
  std::vector<float> distances_;
  std::optional<std::vector<ScanFit>> fits_;
};

// Groups come from a generator, so that only one of them is in memory.
nb::tuple query_meshes(const Index& index, const nb::iterable& groups, const nb::kwargs& given) {
  Search search;
  commands::PartialRequest partial;
  Call call(given, {commands::search_options(search), commands::partial_options(partial),
                    commands::search_metric_options(search.metric)});
  const Searcher searcher = call.searcher(index, search.metric);
  HitLists lists;
  for (const nb::handle group : groups) {
    const auto meshes = nb::cast<std::vector<Mesh>>(group);
    if (partial.is_partial) {
      call.run_for_effect([&](const Options& options) {
        const ScanSearcher by_views(index, searcher.engine());
        const ScanRequest request = partial.for_search(search.metric);
        for (const Mesh& scan : meshes)
          lists.add(by_views.query(scan, nearest_of(search), request, options));
      });
      continue;
    }
    call.run([&](const Options& options) {
      return searcher.query(meshes, nearest_of(search), lists.sink(searcher, search), options);
    });
  }
  return lists.take();
}

nb::tuple find_neighbors(const Index& index, const std::optional<Index>& against,
                         const nb::kwargs& given) {
  Search search;
  Call call(given, {commands::search_options(search), commands::approximate_option(search),
                    commands::search_metric_options(search.metric)});
  const Searcher searcher = call.searcher(against.value_or(index), search.metric);
  HitLists lists;
  call.run([&](const Options& options) {
    const NeighborSink sink = lists.sink(searcher, search, !against);
    return against ? searcher.neighbors_of(index, nearest_of(search), sink, options)
                   : searcher.neighbors(nearest_of(search), sink, options);
  });
  return lists.take();
}

nb::object compare(const Index& index, const std::optional<Index>& against,
                   const nb::kwargs& given) {
  MatrixRequest request{against, {}, {}};
  Call call(given, commands::metric_options(request.metric));
  return numpy_of(call.run(
      [&](const Options& options) { return distance_matrix(index, request, options).distances; }));
}

void write_matrix_file(const Index& index, const std::optional<Index>& against, const Path& file,
                       const nb::kwargs& given) {
  MatrixRequest request{against, {}, {}};
  Call call(given, {commands::rows_option(request), commands::metric_options(request.metric)});
  call.run_for_effect([&](const Options& options) { write_matrix(index, request, file, options); });
}

nb::list classify(const Index& index, const nb::iterable& groups, const nb::kwargs& given) {
  ClassifyRequest request;
  Call call(given, {commands::label_options(request.labels), commands::vote_options(request),
                    commands::metric_options(request.metric)});
  const Classifier classifier =
      call.run([&](const Options& options) { return Classifier(index, request, options); });
  nb::list result;
  for (const nb::handle group : groups) {
    const auto meshes = nb::cast<std::vector<Mesh>>(group);
    result.extend(python_of(
        call.run([&](const Options& options) { return classifier.classify(meshes, options); })));
  }
  return result;
}

}  // namespace

void bind_comparing(nb::module_& module) {
  using namespace nb::literals;
  module.def("query", query_meshes);
  module.def("neighbors", find_neighbors, "index"_a, "against"_a.none(), "keywords"_a);
  module.def("compare", compare, "index"_a, "against"_a.none(), "keywords"_a);
  module.def("write_matrix", write_matrix_file, "index"_a, "against"_a.none(), "file"_a,
             "keywords"_a);
  module.def("classify", classify);
}

}  // namespace shapedex::python
