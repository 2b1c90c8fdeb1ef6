// Commands that compare models.
#include <fmt/format.h>

#include "host/commands/neighbor_table.h"
#include "host/commands/page.h"
#include "host/commands/scan_table.h"
#include "host/mesh/model_file.h"
#include "host/runtime/call.h"
#include "host/runtime/workers.h"
#include "host/search/comparison.h"
#include "host/search/matrix_format.h"
#include "shapedex/searcher.h"

namespace shapedex::commands {
namespace {

// What one file gives to ask about.
struct QueryFile {
  std::vector<std::pair<std::string, Mesh>> meshes;  // By name.
  std::string cause;                                 // If there are none.
};

// A file of one body stands for itself.
QueryFile read_query_file(const fs::path& path, bool by_parts) try {
  QueryFile file;
  for (Part& part : by_parts ? read_parts(path) : std::vector<Part>())
    file.meshes.emplace_back(path.string() + '#' + part.label, std::move(part.mesh));
  if (file.meshes.empty()) file.meshes.emplace_back(path.string(), Mesh(path));
  return file;
} catch (const Error& error) {
  return {{}, error.what()};
}

// Reads on all threads as many of the first files as fit in `bytes`, and at least one.
std::vector<QueryFile> read_some(std::span<const std::filesystem::path> paths, bool by_parts,
                                 std::uint64_t bytes, const Options& options) {
  std::size_t count = 0;
  for (std::uint64_t total = 0; count < paths.size(); ++count) {
    std::error_code unknown;
    const std::uint64_t size = std::filesystem::file_size(paths[count], unknown);
    // A member of an archive has no size of its own.
    total += unknown ? bytes / 4 : parsing_bytes(paths[count].native(), size);
    if (count > 0 && total > bytes) break;
  }
  std::vector<QueryFile> found(count);
  run_call({.device = Device::kCpu, .threads = options.threads, .engine = options.engine},
           [&](Call& call) {
             share_out(count, call.threads(),
                       [&](std::size_t i) { found[i] = read_query_file(paths[i], by_parts); });
           });
  return found;
}

// Reads the mesh files a group at a time, so that a long list stays within the memory, and hands
// each group to `work(meshes, names)`, which fills the table. Returns the exit status.
int tabulate_meshes(std::span<const fs::path> paths, bool by_parts, const Options& options,
                    auto& table, const auto& work) {
  const std::uint64_t memory = options.memory > 0 ? options.memory : std::uint64_t{1} << 30;
  std::size_t skipped = 0;
  std::vector<Mesh> meshes;
  std::vector<std::string> names;
  std::uint64_t triangles = 0;
  for (std::span rest = paths; !rest.empty();) {
    for (QueryFile& file : read_some(rest, by_parts, memory / 4, options)) {
      for (auto& [name, mesh] : file.meshes) {
        triangles += meshes.emplace_back(std::move(mesh)).prepared().faces.size();
        names.push_back(std::move(name));
      }
      if (file.meshes.empty()) {
        options.skipped(rest.front().string(), file.cause);
        ++skipped;
      }
      rest = rest.subspan(1);
    }
    if (meshes.empty() || (triangles < memory / 128 && !rest.empty())) continue;
    work(meshes, names);
    meshes.clear();
    names.clear();
    triangles = 0;
  }
  if (skipped == paths.size()) return kFailed;
  table.finish();
  return skipped > 0 ? kSomeSkipped : kDone;
}

bool has_copies(const Searcher& searcher) {
  const Index& index = searcher.index();
  for (std::uint32_t model = 0; model < index.size() + index.part_count(); ++model) {
    if (searcher.copies_of(model).size() > 1) return true;
  }
  return false;
}

struct SearchCommand : Command {
  std::string collection;
  Search search;
  bool sizes = false;
  bool shows_copies = false;

  OptionList shared_options() {
    return {search_options(search),
            sizes_option(sizes),
            show_copies_option(shows_copies).excluding("fold-copies"),
            page_options(),
            search_metric_options(search.metric),
            device_options(options)};
  }

  [[nodiscard]] NeighborTable::Layout layout() const {
    return {format, sizes, search.metric.assumed_metres_per_unit};
  }

  // Runs `find(nearest, sink)` for the table and for the gallery, which may be null. A page folds
  // copies even if the table does not, which then takes a second search.
  void search_for(Gallery* gallery, const NeighborSink& print, const Searcher& searcher,
                  const std::function<void(const Nearest&, const NeighborSink&)>& find) const {
    Nearest nearest = nearest_of(search);
    const bool is_apart =
        gallery != nullptr && !nearest.fold_copies && !shows_copies && has_copies(searcher);
    if (gallery != nullptr)
      gallery->assumed_metres_per_unit = search.metric.assumed_metres_per_unit;
    if (gallery != nullptr && (is_apart || nearest.fold_copies)) {
      gallery->copies_of = [searcher, filter = search.filter](std::uint32_t model) {
        return searcher.copies_of(model, filter);
      };
    }
    const auto show = [&](std::size_t /*query*/, std::span<const Neighbor> found) {
      gallery->add(found);
    };
    find(nearest, [&](std::size_t query, std::span<const Neighbor> found) {
      print(query, found);
      if (gallery != nullptr && !is_apart) show(query, found);
    });
    nearest.fold_copies = true;
    if (is_apart) find(nearest, show);
  }

  Forecast forecast(const TaskInputs& inputs) const override {
    constexpr std::uint64_t kRowBytes = 90;
    const std::uint64_t listed = search.k == SIZE_MAX ? Search().k : search.k;
    return {inputs.queries, inputs.queries * inputs.targets,
            inputs.queries * std::min(inputs.targets, listed) * kRowBytes};
  }
};

struct QueryCommand final : SearchCommand {
  std::vector<fs::path> paths;
  bool by_parts = false;
  PartialRequest partial;

  OptionList declare() override {
    return {index_argument(collection),
            paths_argument("meshes", "MESH", "Mesh files", paths).required(),
            query_parts_option(by_parts), partial_options(partial), shared_options()};
  }

  int run(Console& console) override {
    if (partial.is_partial) return run_partial(console);
    const Index index(collection);
    Page page(*this);
    const Searcher searcher(index, search.metric, engine_of(options));
    Gallery gallery{index};
    NeighborTable table(console, layout(), searcher, nearest_of(search));
    const int status = tabulate_meshes(
        paths, by_parts, options, table, [&](const auto& meshes, const auto& names) {
          search_for(
              page.is_wanted() ? &gallery : nullptr,
              [&](std::size_t query, auto found) { table.add(names[query], found); }, searcher,
              [&](const Nearest& nearest, const NeighborSink& sink) {
                searcher.query(meshes, nearest, sink, options);
              });
          for (std::size_t i = 0; page.is_wanted() && i < meshes.size(); ++i)
            gallery.outsiders.push_back({names[i], thumbnail(meshes[i]), meshes[i].size()});
        });
    if (!gallery.outsiders.empty()) page->add_gallery(title, gallery);
    page->add_skipped(index.skipped());
    return page.finish(console, status);
  }

  int run_partial(Console& console) {
    check({});
    const Index index(collection);
    Page page(*this);
    const ScanRequest request = partial.for_search(search.metric);
    const ScanSearcher searcher(index, engine_of(options));
    bool has_skipped = false;
    Options counting = options;
    counting.skipped = [&](std::string_view name, std::string_view cause) {
      has_skipped = true;
      options.skipped(name, cause);
    };
    Gallery gallery{index};
    ScanTable table(console, format, index, request);
    const int status =
        tabulate_meshes(paths, by_parts, options, table, [&](const auto& scans, const auto& names) {
          for (std::size_t i = 0; i < scans.size(); ++i) {
            const auto matches = searcher.query(scans[i], nearest_of(search), request, counting);
            table.add(names[i], matches);
            if (!page.is_wanted()) continue;
            std::vector<Neighbor> found;
            for (const auto& [model, fit] : matches)
              found.push_back({static_cast<float>(fit.cost), model});
            gallery.add(found);
            gallery.outsiders.push_back({names[i], thumbnail(scans[i]), scans[i].size()});
          }
        });
    if (!gallery.outsiders.empty()) page->add_gallery(title, gallery);
    return page.finish(console, status == kDone && has_skipped ? kSomeSkipped : status);
  }

  void check(const IsPending& /*is_pending*/) const override {
    if (!partial.is_partial) return;
    static_cast<void>(partial.for_search(search.metric));
    if (sizes) throw UsageError("a partial search lists no sizes");
  }
  TaskFacts facts() const override {
    return {.metric = &search.metric, .reads_models = partial.is_partial};
  }
};

struct NeighborsCommand final : SearchCommand {
  std::string against;

  OptionList declare() override {
    return {index_argument(collection), against_option(against), approximate_option(search),
            shared_options(), cluster_option()};
  }

  int run(Console& console) override {
    const Index index(collection);
    const std::optional<Index> other = open_if_named(against);
    Page page(*this);
    Gallery gallery{other.value_or(index)};
    if (other) gallery.queries = index;
    if (other) require_same_recipe(index, *other);
    const Searcher searcher(gallery.targets, search.metric, engine_of(options));
    NeighborTable table(console, layout(), searcher, nearest_of(search));
    const auto print = [&](std::size_t query, std::span<const Neighbor> found) {
      table.add(index.name(query), found,
                other ? std::nullopt : std::optional<std::uint32_t>(query));
    };
    SearchSummary searched;
    search_for(page.is_wanted() ? &gallery : nullptr, print, searcher,
               [&](const Nearest& nearest, const NeighborSink& sink) {
                 searched = other ? searcher.neighbors_of(index, nearest, sink, options)
                                  : searcher.neighbors(nearest, sink, options);
               });
    table.finish();
    // The page has a row for each whole file.
    gallery.neighbors.resize(std::min(gallery.neighbors.size(), index.size()));
    if (const auto [pairs, refined] = searched; pairs > 0) {
      console.say(fmt::format("{} pairs, {:.2f}% refined", abbreviated(static_cast<double>(pairs)),
                              100 * static_cast<double>(refined) / static_cast<double>(pairs)));
    }
    if (page.is_wanted()) page->add_gallery(title, gallery);
    page->add_skipped(index.skipped());
    page->add_skipped(gallery.targets.skipped());
    return page.finish(console);
  }

  void check(const IsPending& /*is_pending*/) const override {
    if (search.approximate && search.k == SIZE_MAX)
      throw UsageError("approximate search needs a k, even with a radius");
  }
  TaskFacts facts() const override { return {.metric = &search.metric, .draws_every_model = true}; }
};

struct MatrixCommand final : Command {
  std::string collection, against;
  fs::path output;
  MatrixRequest request;

  OptionList declare() override {
    return {index_argument(collection),
            output_option("OUT", "A .npy, .matrix or .csv file", output).required(),
            against_option(against),
            rows_option(request),
            metric_options(request.metric),
            device_options(options),
            cluster_option()};
  }

  int run(Console& console) override {
    const Index index(collection);
    request.against = open_if_named(against);
    write_matrix(index, request, output, options);
    console.say(
        fmt::format("wrote {0}, with names in {0}.rows.txt and {0}.columns.txt", output.string()));
    return kDone;
  }

  void check(const IsPending& /*is_pending*/) const override { matrix_format(output); }

  TaskFacts facts() const override {
    TaskFacts own{.metric = &request.metric,
                  .benchmark = {{request.labels, ""}},
                  .side_outputs = {row_names_path(output), column_names_path(output)}};
    if (!against.empty()) own.side_outputs.push_back(own_columns_path(output));
    return own;
  }

  Forecast forecast(const TaskInputs& inputs) const override {
    Forecast sizes = Command::forecast(inputs);
    sizes.bytes = sizes.pairs * (output.extension() == ".csv" ? 11 : 4);
    return sizes;
  }
};

struct ClassifyCommand final : Command {
  std::string collection;
  std::vector<fs::path> paths;
  ClassifyRequest request;

  OptionList declare() override {
    return {
        index_argument(collection),
        paths_argument("meshes", "MESH|DB2", "Mesh files, or an index of them", paths).required(),
        label_options(request.labels),
        vote_options(request),
        format_option(),
        metric_options(request.metric),
        device_options(options)};
  }

  int run(Console& console) override {
    const Classifier classifier(Index(collection), request, options);
    Table table(console, format, {"query", "class", "confidence", "distance"});
    const auto add_rows = [&](const auto& queries, std::span<const std::string> names) {
      const std::vector<Prediction> predictions = classifier.classify(queries, options);
      for (std::size_t i = 0; i < names.size(); ++i) {
        const auto& [label, confidence, distance] = predictions[i];
        table.add({names[i], label, static_cast<float>(confidence), distance});
      }
    };
    if (paths.size() > 1 || !Index::exists(paths[0]))
      return tabulate_meshes(paths, false, options, table, add_rows);
    const Index queries(paths[0]);
    add_rows(queries, queries.names());
    table.finish();
    return kDone;
  }

  TaskFacts facts() const override { return {&request.metric, {request.labels}}; }
};

}  // namespace

std::vector<CommandType> comparing_commands() {
  return {{"query", "Find the models nearest to some meshes", "models.idx part.stl -k 5",
           make_command<QueryCommand>, CommandType::kStep, "Nearest models"},
          {"neighbors", "Find the nearest models to every model", "models.idx -k 5 --format csv",
           make_command<NeighborsCommand>, CommandType::kStep, "Neighbours"},
          {"matrix", "Write the distance between every two models", "models.idx -o distances.npy",
           make_command<MatrixCommand>, CommandType::kStep, "", ".npy"},
          {"classify", "Label meshes from an index whose classes are known",
           "models.idx part.stl --labels classes.csv", make_command<ClassifyCommand>,
           CommandType::kStep}};
}

}  // namespace shapedex::commands
