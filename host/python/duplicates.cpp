// Copies, leaks and diffs.
#include "host/python/call.h"
#include "host/python/values.h"
#include "shapedex/leaks.h"
#include "shapedex/report.h"

namespace shapedex::python {
namespace {

nb::object python_duplicates(const Index& index, const Duplicates& found, const Call& call) {
  nb::list pairs;
  for (const DuplicatePair& pair : found.rows()) {
    const nb::object own =
        make("DuplicatePair", pair.group == 0 ? std::nullopt : std::optional(pair.group),
             index.name(pair.a), (found.against ? *found.against : index).name(pair.b),
             name_of(pair.kind), pair.deviation, pair.scale, pair.mirrored, pair.transform);
    own.attr("gap") = pair.gap;
    own.attr("shared") = pair.shared;
    own.attr("file_a") = python_of(pair.file_a);
    own.attr("file_b") = python_of(pair.file_b);
    pairs.append(own);
  }
  return make("Duplicates", pairs, call.skipped(), found.redundant_bytes);
}

nb::object duplicates(const Index& index, const std::optional<Index>& against,
                      const std::vector<Path>& files, const nb::kwargs& given) {
  DuplicateRequest request{.against = against, .against_files = files};
  Call call(given, commands::duplicate_options(request));
  const Duplicates found =
      call.run([&](const Options& options) { return find_duplicates(index, request, options); });
  return python_duplicates(index, found, call);
}

std::vector<Path> redundant(const Index& index, const std::optional<Index>& against,
                            const std::vector<Path>& files, const nb::kwargs& given) {
  DuplicateRequest request{.against = against, .against_files = files};
  return Call(given, commands::duplicate_options(request)).run([&](const Options& options) {
    return redundant_files(index, find_duplicates(index, request, options), options);
  });
}

nb::object leaks(const Index& test, const Index& train, const Path& folder,
                 const nb::kwargs& given) {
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
  const auto names = [&](const std::vector<std::uint32_t>& models) {
    nb::list list;
    for (const std::uint32_t model : models) list.append(text_of(test.name(model)));
    return list;
  };
  nb::list suspects;
  for (const auto& [own, other, distance, next] : leaked.suspects)
    suspects.append(make("Suspect", test.name(own), train.name(other), distance, next));
  return make("Leaks", names(leaked.copies), names(leaked.changed), suspects, names(leaked.clean),
              leaked.summary(test.size()), python_duplicates(test, found, call));
}

nb::object diff_meshes(const Mesh& a, const Mesh& b, const std::array<nb::str, 2>& labels,
                       const nb::kwargs& given) {
  DiffRequest request;
  commands::PartialRequest partial;
  Path coloured, html;
  Call call(given, {commands::diff_options(request), commands::partial_options(partial),
                    commands::coloured_option(coloured), commands::html_option(html)});
  const std::array names{bytes_of_text(labels[0]), bytes_of_text(labels[1])};
  Diff found = call.run([&](const Options& options) {
    if (!coloured.empty()) check_coloured_destination(coloured);
    if (!html.empty()) Report::check_destination(html);
    Diff all = partial.diff(a, b, request, options);
    if (!coloured.empty()) write_coloured(all, coloured);
    if (html.empty()) return all;
    Report report("What changed");
    report.add_diff("What changed", names, all);
    report.write(html, options);
    return all;
  });
  nb::list regions, surfaces;
  for (const auto& [is_added, gap, place, size, area] : found.regions)
    regions.append(
        make("Region", std::string_view(is_added ? "added" : "removed"), gap, place, size, area));
  for (auto& [vertices, triangles, gaps] : found.surfaces) {
    surfaces.append(make("DiffSurface", numpy_of(std::move(vertices)),
                         numpy_of(std::move(triangles)), numpy_of(std::move(gaps))));
  }
  return make("Diff", found.gap, found.shared, found.transform, found.scale, found.mirrored,
              regions, surfaces);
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
