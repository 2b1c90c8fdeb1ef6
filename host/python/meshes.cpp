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

Mesh make_cloud(const Triples<double>& points) {
  return without_gil([&] { return Mesh::from_points({points.data(), points.size()}); });
}

nb::tuple size_of_mesh(const Mesh& mesh) {
  const Size size = without_gil([&] { return mesh.size(); });
  return nb::make_tuple(python_of(size.sides), size.volume);
}

nb::list parts_of_file(const std::filesystem::path& file) {
  nb::list parts;
  for (Part& part : without_gil([&] { return about_file(file, [&] { return read_parts(file); }); }))
    parts.append(nb::make_tuple(nb::str(part.label.c_str()), part.count, python_of(part.centre),
                                std::move(part.mesh)));
  return parts;
}

nb::object python_descriptors(Descriptors found, const Recipe& recipe) {
  nb::dict channels;
  for (std::size_t i = 0; i < found.channels.size(); ++i)
    channels[text_of(recipe.channels[i].name)] = numpy_of(std::move(found.channels[i]));
  return make("Descriptors", channels, numpy_of(std::move(found.keys)),
              numpy_of(std::move(found.poses)));
}

nb::object describe_meshes(const std::vector<Mesh>& meshes, const nb::kwargs& given) {
  std::optional<Recipe> recipe;
  Call call(given, commands::recipe_options(recipe));
  if (!recipe) recipe = Recipe::standard();
  return python_descriptors(
      call.run([&](const Options& options) { return describe(meshes, *recipe, options); }),
      *recipe);
}

nb::object descriptors_of(const Index& index, const nb::kwargs& given) {
  return python_descriptors(
      Call(given).run([&](const Options& options) { return descriptors(index, options); }),
      index.recipe());
}

nb::object match_meshes(const Mesh& a, const Mesh& b, const nb::kwargs& given) {
  MatchRequest request;
  commands::PartialRequest partial;
  Call call(given, {commands::match_options(request), commands::partial_options(partial),
                    commands::model_unit_option(partial)});
  if (partial.takes(b)) {
    return python_of(call.run(
        [&](const Options& options) { return match_partial(a, b, partial.scan, options); }));
  }
  const Match found =
      call.run([&](const Options& options) { return match(a, b, request, options); });
  const auto column = [&]<class Value>(Value Correspondence::*member) {
    std::vector<Value> values;
    for (const Correspondence& pair : found.correspondences) values.push_back(pair.*member);
    return numpy_of(std::move(values));
  };
  return make("Match", found.cost, found.aligned_cost, found.transform, found.scale, found.mirrored,
              found.residual, found.largest_residual, found.affine, found.affine_residual,
              column(&Correspondence::a), column(&Correspondence::b), column(&Correspondence::cost),
              column(&Correspondence::weight));
}

}  // namespace

void bind_meshes(nb::module_& module) {
  nb::class_<MeshInfo>(module, "MeshInfo")
      .def_ro("triangles", &MeshInfo::triangles)
      .def_ro("points", &MeshInfo::points)
      .def_ro("area", &MeshInfo::area)
      .def_ro("extent", &MeshInfo::extent)
      .def_ro("metres_per_unit", &MeshInfo::metres_per_unit);
  nb::class_<Mesh>(module, "Mesh").def("info", &Mesh::info).def("size", size_of_mesh);
  module.def("read_mesh", read_mesh);
  module.def("make_mesh", make_mesh);
  module.def("make_cloud", make_cloud);
  module.def("read_parts", parts_of_file);
  module.def("describe", describe_meshes);
  module.def("descriptors", descriptors_of);
  module.def("match", match_meshes);
  module.def("devices", [] { return python_of(without_gil(list_devices)); });
  module.def("presets", Recipe::preset_names);
}

}  // namespace shapedex::python
