// Copies, leaks and diffs.
#include "host/python/call.h"
#include "host/python/values.h"
#include "shapedex/diff.h"
#include "shapedex/leaks.h"
#include "shapedex/report.h"

namespace shapedex::python {
namespace {

using Path = std::filesystem::path;

DuplicateRequest read_duplicates(const std::optional<Index>& against, Keywords& keywords) {
  DuplicateRequest request;
  request.against = against;
  const bool has_share = keywords.read("tolerance", request.tolerance, kNumber);
  if (keywords.read("tolerance_mm", request.tolerance_mm, kNumber) && has_share)
    throw UsageError("give tolerance or tolerance_mm, not both");
  keywords.read("allow_scaled", request.allow_scaled);
  keywords.read("allow_mirrored", request.allow_mirrored);
  keywords.read("allow_changed", request.allow_changed);
  keywords.read("prefer", request.prefer);
  keywords.read("against_files", request.against_files, "a list of paths");
  read_unit(keywords, request.assumed_metres_per_unit);
  return request;
}

nb::dict python_of(const Index& index, const Duplicates& found, const Call& call) {
  const auto file = [](const DuplicateFile& one) {
    return nb::make_tuple(one.bytes, one.modified, one.is_in_archive);
  };
  nb::list pairs, details;
  std::vector<double> transforms;
  for (const DuplicatePair& pair : found.pairs) {
    pairs.append(nb::make_tuple(
        pair.group == 0 ? std::nullopt : std::optional(pair.group), text_of(index.name(pair.a)),
        text_of((found.against ? *found.against : index).name(pair.b)), text_of(name_of(pair.kind)),
        pair.deviation, pair.scale, pair.mirrored));
    details.append(nb::make_tuple(pair.gap, pair.shared, file(pair.file_a), file(pair.file_b)));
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
                    const nb::kwargs& given) {
  Keywords keywords(given);
  const DuplicateRequest request = read_duplicates(against, keywords);
  Call call(keywords);
  const Duplicates found =
      call.run([&](const Options& options) { return find_duplicates(index, request, options); });
  return python_of(index, found, call);
}

std::vector<Path> redundant(const Index& index, const std::optional<Index>& against,
                            const nb::kwargs& given) {
  Keywords keywords(given);
  const DuplicateRequest request = read_duplicates(against, keywords);
  return Call(keywords).run([&](const Options& options) {
    return redundant_files(index, find_duplicates(index, request, options), options);
  });
}

nb::dict leaks(const Index& test, const Index& train, const nb::kwargs& given) {
  Keywords keywords(given);
  const DuplicateRequest request = read_duplicates(train, keywords);
  Path folder;
  keywords.read("folder", folder, "a path");
  Call call(keywords);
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
  result["duplicates"] = python_of(test, found, call);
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
  Keywords keywords(given);
  DiffRequest request;
  keywords.read("allow_scaled", request.allow_scaled);
  keywords.read("allow_mirrored", request.allow_mirrored);
  read_unit(keywords, request.assumed_metres_per_unit);
  Path coloured, html;
  keywords.read("coloured", coloured, "a path");
  keywords.read("html", html, "a path");
  const std::array names{bytes_of_text(labels[0]), bytes_of_text(labels[1])};
  Diff found = Call(keywords).run([&](const Options& options) {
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
  const auto triple = [](const std::array<double, 3>& v) {
    return nb::make_tuple(v[0], v[1], v[2]);
  };
  nb::list regions, surfaces;
  for (const auto& [is_added, gap, place, size, area] : found.regions)
    regions.append(
        nb::make_tuple(is_added ? "added" : "removed", gap, triple(place), triple(size), area));
  for (DiffSurface& surface : found.surfaces) {
    surfaces.append(nb::make_tuple(numpy_of_triples(std::move(surface.vertices)),
                                   numpy_of_triples(std::move(surface.triangles)),
                                   numpy_of(std::move(surface.gaps))));
  }
  std::vector<double> transform;
  append_rows(transform, found.transform);
  nb::dict result;
  result["gap"] = found.gap;
  result["shared"] = found.shared;
  result["transform"] = numpy_of(std::move(transform), {4});
  result["scale"] = found.scale;
  result["mirrored"] = found.mirrored;
  result["regions"] = regions;
  result["surfaces"] = surfaces;
  return result;
}

}  // namespace

void bind_duplicates(nb::module_& module) {
  using namespace nb::literals;
  module.def("duplicates", duplicates, "index"_a, "against"_a.none(), "keywords"_a);
  module.def("redundant", redundant, "index"_a, "against"_a.none(), "keywords"_a);
  module.def("is_index", Index::exists);
  module.def("leaks", leaks);
  module.def("diff", diff_meshes);
}

}  // namespace shapedex::python
