// Meshes, and what needs no index.
#include "host/io/about_file.h"
#include "host/python/call.h"
#include "host/python/values.h"
#include "shapedex/match.h"

namespace shapedex::python {
namespace {

template <class Value>
using Triples = nb::ndarray<const Value, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

Mesh read_mesh(const std::filesystem::path& file) {
  return without_gil([&] { return about_file(file, [&] { return Mesh(file); }); });
}

Mesh make_mesh(const Triples<double>& vertices, const Triples<std::uint32_t>& faces) {
  return without_gil([&] {
    return Mesh({vertices.data(), vertices.size()}, {faces.data(), faces.size()});
  });
}

nb::dict info_of(const Mesh& mesh) {
  const MeshInfo& info = mesh.info();
  nb::dict result;
  result["triangles"] = info.triangles;
  result["area"] = info.area;
  result["extent"] = nb::make_tuple(info.extent[0], info.extent[1], info.extent[2]);
  result["metres_per_unit"] = info.metres_per_unit;
  return result;
}

nb::dict python_of(Descriptors found, const Recipe& recipe) {
  nb::dict channels;
  for (std::size_t i = 0; i < found.channels.size(); ++i)
    channels[text_of(recipe.channels[i].name)] = numpy_of(std::move(found.channels[i]));
  nb::dict result;
  result["channels"] = channels;
  result["keys"] = numpy_of(std::move(found.keys));
  result["poses"] = numpy_of(std::move(found.poses));
  return result;
}

nb::dict describe_meshes(const std::vector<Mesh>& meshes, const nb::kwargs& given) {
  Keywords keywords(given);
  std::optional<Recipe> recipe = read_recipe(keywords);
  if (!recipe) recipe = Recipe::standard();
  return python_of(Call(keywords).run(
                       [&](const Options& options) { return describe(meshes, *recipe, options); }),
                   *recipe);
}

nb::dict descriptors_of(const Index& index, const nb::kwargs& given) {
  Keywords keywords(given);
  return python_of(
      Call(keywords).run([&](const Options& options) { return descriptors(index, options); }),
      index.recipe());
}

void read_weights(Keywords& keywords, const char* name,
                  std::optional<ShapeContexts::Weights>& weights) {
  const nb::object given = keywords.take(name);
  if (given.is_none()) return;
  if (nb::isinstance<nb::str>(given) && given.equal(nb::str("auto"))) return weights.reset();
  if (!nb::try_cast(given, weights.emplace()))
    Keywords::refuse(name, given, "three numbers or 'auto'");
}

MatchRequest read_match(Keywords& keywords) {
  MatchRequest request;
  if (const std::optional<Recipe> recipe = read_recipe(keywords)) {
    if (!recipe->contexts)
      throw UsageError("the recipe '" + recipe->name + "' has no shape contexts");
    request.contexts = *recipe->contexts;
  }
  ShapeContexts& contexts = request.contexts;
  keywords.read("samples", contexts.samples, kCount);
  keywords.read("samples_b", request.samples_b, kCount);
  keywords.read("seed", contexts.seed, kCount);
  keywords.read("seed_b", request.seed_b, kCount);
  std::optional<Matching> matching;
  read_matching(keywords, matching);
  contexts.matching = matching.value_or(contexts.matching);
  keywords.choose<ContextFrame>("frame", contexts.frame,
                                {{"principal", ContextFrame::kPrincipal},
                                 {"file", ContextFrame::kFile},
                                 {"centre", ContextFrame::kCentre}});
  read_weights(keywords, "alpha", contexts.alpha);
  read_weights(keywords, "beta", contexts.beta);
  read_weights(keywords, "gamma", contexts.gamma);
  keywords.read("outlier_cost", contexts.outlier_cost, kNumber);
  keywords.read("distinguish_mirrors", request.distinguish_mirrors);
  return request;
}

nb::object numpy_of_transform(const Transform& transform) {
  std::vector<double> values;
  append_rows(values, transform);
  return numpy_of(std::move(values), {4});
}

nb::dict match_meshes(const Mesh& a, const Mesh& b, const nb::kwargs& given) {
  Keywords keywords(given);
  const MatchRequest request = read_match(keywords);
  const Match found =
      Call(keywords).run([&](const Options& options) { return match(a, b, request, options); });
  std::vector<double> on_a, on_b, costs, weights;
  for (const Correspondence& pair : found.correspondences) {
    on_a.insert(on_a.end(), pair.a.begin(), pair.a.end());
    on_b.insert(on_b.end(), pair.b.begin(), pair.b.end());
    costs.push_back(pair.cost);
    weights.push_back(pair.weight);
  }
  nb::dict result;
  result["cost"] = found.cost;
  result["aligned_cost"] = found.aligned_cost;
  result["transform"] = numpy_of_transform(found.transform);
  result["scale"] = found.scale;
  result["mirrored"] = found.mirrored;
  result["residual"] = found.residual;
  result["largest_residual"] = found.largest_residual;
  result["affine"] = numpy_of_transform(found.affine);
  result["affine_residual"] = found.affine_residual;
  result["points_a"] = numpy_of(std::move(on_a), {3});
  result["points_b"] = numpy_of(std::move(on_b), {3});
  result["costs"] = numpy_of(std::move(costs));
  result["weights"] = numpy_of(std::move(weights));
  return result;
}

nb::list devices() {
  nb::list list;
  for (const auto& [kind, name, usable, detail] : without_gil([] { return list_devices(); })) {
    list.append(nb::make_tuple(kind, name, usable, detail));
  }
  return list;
}

}  // namespace

void bind_meshes(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh").def("info", info_of);
  module.def("read_mesh", read_mesh);
  module.def("make_mesh", make_mesh);
  module.def("describe", describe_meshes);
  module.def("descriptors", descriptors_of);
  module.def("match", match_meshes);
  module.def("devices", devices);
  module.def("presets", Recipe::preset_names);
}

}  // namespace shapedex::python
