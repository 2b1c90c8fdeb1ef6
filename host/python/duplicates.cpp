// Copies, leaks and diffs.
#include "host/python/call.h"
#include "host/python/values.h"
#include "shapedex/leaks.h"
#include "shapedex/report.h"

namespace shapedex::python {
namespace {

nb::dict duplicates_dict(const Index& index, const Duplicates& found, const Call& call) {
  nb::list pairs, details;
  std::vector<double> transforms;
  for (const DuplicatePair& pair : found.pairs) {
    pairs.append(nb::make_tuple(
        pair.group == 0 ? std::nullopt : std::optional(pair.group), text_of(index.name(pair.a)),
        text_of((found.against ? *found.against : index).name(pair.b)), text_of(name_of(pair.kind)),
        pair.deviation, pair.scale, pair.mirrored));
    details.append(
        nb::make_tuple(pair.gap, pair.shared, python_of(pair.file_a), python_of(pair.file_b)));
    append_rows(transforms, pair.transform);
  }
  nb::dict result;
  result["pairs"] = pairs;
  result["details"] = details;
  result["transforms"] = numpy_of(std::move(transforms), {4, 4});
  result["skipped"] = call.skipped();
  result["redundant_bytes"] = found.redundant_bytes;
  return result;
}

nb::dict duplicates(const Index& index, const std::optional<Index>& against,
                    const std::vector<Path>& files, const nb::kwargs& given) {
  DuplicateRequest request{.against = against, .against_files = files};
  Call call(given, commands::duplicate_options(request));
  const Duplicates found =
      call.run([&](const Options& options) { return find_duplicates(index, request, options); });
  return duplicates_dict(index, found, call);
}

std::vector<Path> redundant(const Index& index, const std::optional<Index>& against,
                            const std::vector<Path>& files, const nb::kwargs& given) {
  DuplicateRequest request{.against = against, .against_files = files};
  return Call(given, commands::duplicate_options(request)).run([&](const Options& options) {
    return redundant_files(index, find_duplicates(index, request, options), options);
  });
}

nb::dict leaks(const Index& test, const Index& train, const Path& folder, const nb::kwargs& given) {
  DuplicateRequest request{.against = train};
  Call call(given, commands::duplicate_options(request));
  Duplicates found;
  const Leaks leaked = call.run([&](const Options& options) {
    if (!folder.empty()) check_leaks_destination(folder);
    found = find_duplicates(test, request, options);
    Leaks all = find_leaks(test, found, options);
    if (!folder.empty()) write_leaks(test, train, all, folder);
    return all;
  });
  nb::dict result;
  for (const auto& [key, models] : {std::pair{"copies", &leaked.copies},
                                    {"changed", &leaked.changed},
                                    {"clean", &leaked.clean}}) {
    nb::list names;
    for (const std::uint32_t model : *models) names.append(text_of(test.name(model)));
    result[key] = names;
  }
  nb::list suspects;
  for (const auto& [own, other, distance, next] : leaked.suspects)
    suspects.append(
        nb::make_tuple(text_of(test.name(own)), text_of(train.name(other)), distance, next));
  result["suspects"] = suspects;
  result["summary"] = leaked.summary(test.size());
  result["duplicates"] = duplicates_dict(test, found, call);
  return result;
}

template <class Value>
nb::object numpy_of_triples(std::vector<std::array<Value, 3>> triples) {
  Value* const values = triples[0].data();
  const std::vector<std::size_t> shape{triples.size(), 3};
  return handed_over(std::move(triples), values, shape);
}

nb::dict diff_meshes(const Mesh& a, const Mesh& b, const std::array<nb::str, 2>& labels,
                     const nb::kwargs& given) {
  DiffRequest request;
  Path coloured, html;
  Call call(given, {commands::diff_options(request), commands::coloured_option(coloured),
                    commands::html_option(html)});
  const std::array names{bytes_of_text(labels[0]), bytes_of_text(labels[1])};
  Diff found = call.run([&](const Options& options) {
    if (!coloured.empty()) check_coloured_destination(coloured);
    if (!html.empty()) Report::check_destination(html);
    Diff all = diff(a, b, request, options);
    if (!coloured.empty()) write_coloured(all, coloured);
    if (html.empty()) return all;
    Report report("What changed");
    report.add_diff("What changed", names, all);
    report.write(html, options);
    return all;
  });
  nb::list regions, surfaces;
  for (const auto& [is_added, gap, place, size, area] : found.regions)
    regions.append(nb::make_tuple(is_added ? "added" : "removed", gap, python_of(place),
                                  python_of(size), area));
  for (DiffSurface& surface : found.surfaces) {
    surfaces.append(nb::make_tuple(numpy_of_triples(std::move(surface.vertices)),
                                   numpy_of_triples(std::move(surface.triangles)),
                                   numpy_of(std::move(surface.gaps))));
  }
  nb::dict result;
  result["gap"] = found.gap;
  result["shared"] = found.shared;
  result["transform"] = python_of(found.transform);
  result["scale"] = found.scale;
  result["mirrored"] = found.mirrored;
  result["regions"] = regions;
  result["surfaces"] = surfaces;
  return result;
}

}  // namespace

void bind_duplicates(nb::module_& module) {
  using namespace nb::literals;
  module.def("duplicates", duplicates, "index"_a, "against"_a.none(), "files"_a, "keywords"_a);
  module.def("redundant", redundant, "index"_a, "against"_a.none(), "files"_a, "keywords"_a);
  module.def("is_index", Index::exists);
  module.def("leaks", leaks);
  module.def("diff", diff_meshes);
}

}  // namespace shapedex::python
