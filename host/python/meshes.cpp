// Meshes, and what needs no index.
#include "host/io/about_file.h"
#include "host/python/call.h"
#include "host/python/values.h"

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
  result["extent"] = python_of(info.extent);
  result["metres_per_unit"] = info.metres_per_unit;
  return result;
}

nb::dict descriptors_dict(Descriptors found, const Recipe& recipe) {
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
  std::optional<Recipe> recipe;
  Call call(given, commands::recipe_options(recipe));
  if (!recipe) recipe = Recipe::standard();
  return descriptors_dict(
      call.run([&](const Options& options) { return describe(meshes, *recipe, options); }),
      *recipe);
}

nb::dict descriptors_of(const Index& index, const nb::kwargs& given) {
  return descriptors_dict(
      Call(given).run([&](const Options& options) { return descriptors(index, options); }),
      index.recipe());
}

nb::dict match_meshes(const Mesh& a, const Mesh& b, const nb::kwargs& given) {
  MatchRequest request;
  Call call(given, commands::match_options(request));
  const Match found =
      call.run([&](const Options& options) { return match(a, b, request, options); });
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
  result["transform"] = python_of(found.transform);
  result["scale"] = found.scale;
  result["mirrored"] = found.mirrored;
  result["residual"] = found.residual;
  result["largest_residual"] = found.largest_residual;
  result["affine"] = python_of(found.affine);
  result["affine_residual"] = found.affine_residual;
  result["points_a"] = numpy_of(std::move(on_a), {3});
  result["points_b"] = numpy_of(std::move(on_b), {3});
  result["costs"] = numpy_of(std::move(costs));
  result["weights"] = numpy_of(std::move(weights));
  return result;
}

}  // namespace

void bind_meshes(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh").def("info", info_of);
  module.def("read_mesh", read_mesh);
  module.def("make_mesh", make_mesh);
  module.def("describe", describe_meshes);
  module.def("descriptors", descriptors_of);
  module.def("match", match_meshes);
  module.def("devices", [] { return python_of(without_gil(list_devices)); });
  module.def("presets", Recipe::preset_names);
}

}  // namespace shapedex::python
