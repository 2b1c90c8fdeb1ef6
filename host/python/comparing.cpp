// Searches, matrices and classes.
#include "host/python/call.h"
#include "host/python/values.h"
#include "shapedex/classify.h"

namespace shapedex::python {
namespace {

using Path = std::filesystem::path;

// All queries' lists, end to end.
class HitLists {
 public:
  NeighborSink sink() {
    return [this](std::size_t, std::span<const Neighbor> found) {
      for (const auto [distance, model] : found) {
        distances_.push_back(distance);
        models_.push_back(model);
      }
      offsets_.push_back(std::ssize(models_));
    };
  }

  nb::dict take() {
    nb::dict result;
    result["offsets"] = numpy_of(std::move(offsets_));
    result["models"] = numpy_of(std::move(models_));
    result["distances"] = numpy_of(std::move(distances_));
    return result;
  }

 private:
  std::vector<std::int64_t> offsets_{0};
  std::vector<std::uint32_t> models_;
  std::vector<float> distances_;
};

// Groups come from a generator, so that only one of them is in memory.
nb::dict query_meshes(const Index& index, const nb::iterable& groups, const nb::kwargs& given) {
  Keywords keywords(given);
  const Search search = read_search(keywords);
  Call call(keywords);
  HitLists lists;
  for (const nb::handle group : groups) {
    const auto meshes = nb::cast<std::vector<Mesh>>(group);
    call.run([&](const Options& options) {
      return query(index, meshes, search, lists.sink(), options);
    });
  }
  return lists.take();
}

nb::dict find_neighbors(const Index& index, const std::optional<Index>& against,
                        const nb::kwargs& given) {
  Keywords keywords(given);
  const Search search = read_search(keywords);
  HitLists lists;
  Call(keywords).run([&](const Options& options) {
    return neighbors(index, against, search, lists.sink(), options);
  });
  return lists.take();
}

nb::object compare(const Index& index, const std::optional<Index>& against,
                   const nb::kwargs& given) {
  Keywords keywords(given);
  const MatrixRequest request{against, {}, read_metric(keywords)};
  return numpy_of(Call(keywords).run(
      [&](const Options& options) { return distance_matrix(index, request, options).distances; }));
}

void write_matrix_file(const Index& index, const std::optional<Index>& against, const Path& file,
                       const nb::kwargs& given) {
  Keywords keywords(given);
  MatrixRequest request{against, {}, read_metric(keywords)};
  keywords.read("labels", request.labels, "a path");
  Call(keywords).run_for_effect(
      [&](const Options& options) { write_matrix(index, request, file, options); });
}

nb::list classify(const Index& index, const nb::iterable& groups, const nb::kwargs& given) {
  Keywords keywords(given);
  ClassifyRequest request{.labels = read_labels(keywords), .metric = read_metric(keywords)};
  keywords.read("k", request.k, kCount);
  keywords.choose<ClassifyBy>(
      "method", request.method,
      {{"neighbors", ClassifyBy::kNeighbors}, {"means", ClassifyBy::kClassMeans}});
  Call call(keywords);
  const Classifier classifier =
      call.run([&](const Options& options) { return Classifier(index, request, options); });
  nb::list result;
  for (const nb::handle group : groups) {
    const auto meshes = nb::cast<std::vector<Mesh>>(group);
    for (const auto& [label, confidence, distance] :
         call.run([&](const Options& options) { return classifier.classify(meshes, options); })) {
      result.append(nb::make_tuple(text_of(label), confidence, distance));
    }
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
