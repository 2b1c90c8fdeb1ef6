// Making, opening and exporting indexes.
#include "host/python/call.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

Index open_index(const Path& folder) {
  return without_gil([&] { return Index(folder); });
}

nb::object update(const Path& folder, const std::vector<Path>& paths, const nb::kwargs& given) {
  if (paths.empty()) throw UsageError("name some files or folders to index");
  IndexRequest request;
  request.paths = paths;
  std::vector<std::string> missing;
  request.missing = [&](std::string_view name) { missing.emplace_back(name); };

  Call call(given, {commands::recipe_options(request.recipe), commands::index_options(request)});
  const IndexSummary summary =
      call.run([&](const Options& options) { return update_index(folder, request, options); });
  if (summary.models + summary.pruned + summary.skipped == 0 && request.shards == 1)
    throw DataError("no mesh files were found");
  return make("Summary", summary.models, summary.described, summary.copies, summary.unchanged,
              summary.renamed, summary.pruned, summary.other_files, summary.triangles, missing,
              call.skipped());
}

void merge(const std::vector<Path>& parts, const Path& folder, const nb::kwargs& given) {
  Call(given).run_for_effect(
      [&](const Options& options) { merge_indexes(parts, folder, options); });
}

void export_to(const Index& index, const Path& folder, const nb::kwargs& given) {
  Call(given).run_for_effect([&](const Options& options) { index.export_to(folder, options); });
}

std::size_t checked(const Index& index, std::size_t model) {
  if (model >= index.size() + index.part_count()) throw nb::index_error();
  return model;
}

nb::object size_of_model(const Index& index, std::size_t model) {
  const std::optional<Size> size = index.size_of(checked(index, model));
  if (!size) return nb::none();
  const auto or_none = [](double value) { return value > 0 ? std::optional(value) : std::nullopt; };
  return make("Size", size->sides, size->area, or_none(size->volume),
              or_none(size->metres_per_unit));
}

nb::object place_of_part(const Index& index, std::size_t model) {
  const std::optional<PartPlace> part = index.part(checked(index, model));
  return part ? make("PartPlace", index.name(part->file), part->count, part->centre) : nb::none();
}

nb::dict roots_of(const Index& index) {
  nb::dict roots;
  for (const auto& [alias, path] : index.roots()) roots[text_of(alias)] = path;
  return roots;
}

nb::dict skipped_of(const Index& index) {
  nb::dict skipped;
  for (const auto& [name, cause] : index.skipped()) skipped[text_of(name)] = text_of(cause);
  return skipped;
}

}  // namespace

void bind_indexing(nb::module_& module) {
  nb::class_<Index>(module, "Index")
      .def("size", &Index::size)
      .def("part_count", &Index::part_count)
      .def("name", [](const Index& index,
                      std::size_t model) { return text_of(index.name(checked(index, model))); })
      .def("size_of", size_of_model)
      .def("part", place_of_part)
      .def("names", [](const Index& index) { return python_of(index.names()); })
      .def("recipe", [](const Index& index) { return index.recipe().toml(); })
      .def("roots", roots_of)
      .def("skipped", skipped_of);
  nb::class_<Session>(module, "Session")
      .def(nb::init())
      .def("drop_searchers",
           [](Session& session) {
             for (const auto& kept : session.engines) kept->searchers.clear();
           })
      .def("set_up_counts", [](const Session& session) {
        nb::list counts;
        for (const auto& kept : session.engines) {
          const SetUpCounts own = kept->worker.engine().counts();
          counts.append(
              std::apply([](auto... all) { return nb::make_tuple(all...); }, members_of(own)));
        }
        return counts;
      });
  module.def("open_index", open_index);
  module.def("update", update);
  module.def("merge", merge);
  module.def("export", export_to);
}

}  // namespace shapedex::python
