// Commands that compare models.
#include <fmt/format.h>

#include <variant>

#include "host/commands/page.h"
#include "host/mesh/model_file.h"
#include "host/runtime/call.h"
#include "host/runtime/workers.h"
#include "shapedex/error.h"

namespace shapedex::commands {
namespace {

Table neighbor_table(Console& console, Format format) {
  return {console, format, {"query", "rank", "match", "distance"}};
}

NeighborSink printer(Table& table, Gallery* gallery, std::span<const std::string> queries,
                     const Index& matches) {
  return [&table, gallery, queries, &matches](std::size_t query, std::span<const Neighbor> found) {
    std::uint64_t rank = 0;
    for (const auto [distance, model] : found)
      table.add({queries[query], ++rank, matches.name(model), distance});
    if (gallery != nullptr) gallery->add(found);
  };
}

using MeshOrCause = std::variant<std::string, Mesh>;

// Reads on all threads as many of the first files as fit in `bytes`, and at least one.
std::vector<MeshOrCause> read_some(std::span<const std::filesystem::path> paths,
                                   std::uint64_t bytes, const Options& options) {
  std::size_t count = 0;
  for (std::uint64_t total = 0; count < paths.size(); ++count) {
    std::error_code unknown;
    const std::uint64_t size = std::filesystem::file_size(paths[count], unknown);
    // A member of an archive has no size of its own.
    total += unknown ? bytes / 4 : parsing_bytes(paths[count].native(), size);
    if (count > 0 && total > bytes) break;
  }
  std::vector<MeshOrCause> found(count);
  Options reading;
  reading.threads = options.threads;
  run_call(reading, [&](Call& call) {
    share_out(count, call.threads(), [&](std::size_t i) {
      try {
        found[i] = Mesh(paths[i]);
      } catch (const Error& error) {
        found[i] = error.what();
      }
    });
  });
  return found;
}

// Reads the mesh files a group at a time, so that a long list stays within the memory, and hands
// each group to `work(meshes, names)`, which fills the table. Returns the exit status.
template <class Work>
int tabulate_meshes(const Arguments& arguments, Table& table, const Work& work) {
  const Options& options = arguments.options;
  const std::uint64_t memory = options.memory > 0 ? options.memory : std::uint64_t{1} << 30;
  std::size_t skipped = 0;
  std::vector<Mesh> meshes;
  std::vector<std::string> names;
  std::uint64_t triangles = 0;
  for (std::span rest = arguments.paths; !rest.empty();) {
    for (MeshOrCause& one : read_some(rest, memory / 4, options)) {
      if (Mesh* mesh = std::get_if<Mesh>(&one)) {
        triangles += meshes.emplace_back(std::move(*mesh)).info().triangles;
        names.push_back(rest.front().string());
      } else {
        options.skipped(rest.front().string(), std::get<std::string>(one));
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
  if (skipped == arguments.paths.size()) return kFailed;
  table.finish();
  return skipped > 0 ? kSomeSkipped : kDone;
}

}  // namespace

Search search_of(const Arguments& arguments) {
  Search search;
  search.k = arguments.k.value_or(arguments.radius ? SIZE_MAX : search.k);
  search.radius = arguments.radius.value_or(search.radius);
  search.metric = arguments.metric;
  search.approximate = arguments.approximate;
  return search;
}

std::optional<Index> other_index(const Arguments& arguments) {
  return arguments.against.empty() ? std::nullopt : std::optional(Index(arguments.against));
}

int run_query(Arguments& arguments, Console& console) {
  const Index index(arguments.target);
  Page page(arguments, "Nearest models");
  Gallery gallery{index};
  Table table = neighbor_table(console, arguments.format);
  const int status = tabulate_meshes(arguments, table, [&](const auto& meshes, const auto& names) {
    query(index, meshes, search_of(arguments),
          printer(table, page.is_wanted() ? &gallery : nullptr, names, index), arguments.options);
    for (std::size_t i = 0; page.is_wanted() && i < meshes.size(); ++i)
      gallery.outsiders.push_back({names[i], thumbnail(meshes[i])});
  });
  if (!gallery.outsiders.empty()) page->add_gallery(page.title(), gallery);
  page->add_skipped(index.skipped());
  return page.finish(console, status);
}

int run_neighbors(Arguments& arguments, Console& console) {
  const Index index(arguments.target);
  const std::optional<Index> against = other_index(arguments);
  Page page(arguments, "Neighbours");
  Gallery gallery{against.value_or(index)};
  if (against) gallery.queries = index;
  Table table = neighbor_table(console, arguments.format);
  const auto [pairs, refined] = neighbors(
      index, against, search_of(arguments),
      printer(table, page.is_wanted() ? &gallery : nullptr, index.names(), gallery.targets),
      arguments.options);
  table.finish();
  if (pairs > 0) {
    console.say(fmt::format("{} pairs, {:.2f}% refined", abbreviated(static_cast<double>(pairs)),
                            100 * static_cast<double>(refined) / static_cast<double>(pairs)));
  }
  if (page.is_wanted()) page->add_gallery(page.title(), gallery);
  page->add_skipped(index.skipped());
  page->add_skipped(gallery.targets.skipped());
  return page.finish(console);
}

int run_matrix(Arguments& arguments, Console& console) {
  write_matrix(Index(arguments.target),
               {other_index(arguments), arguments.benchmark.labels.file, arguments.metric},
               arguments.output, arguments.options);
  console.say(fmt::format("wrote {0}, with names in {0}.rows.txt and {0}.columns.txt",
                          arguments.output.string()));
  return kDone;
}

int run_classify(Arguments& arguments, Console& console) {
  ClassifyRequest request{
      .labels = arguments.benchmark.labels, .method = arguments.method, .metric = arguments.metric};
  request.k = arguments.k.value_or(request.k);
  const Classifier classifier(Index(arguments.target), request, arguments.options);
  Table table(console, arguments.format, {"query", "class", "confidence", "distance"});
  const auto add_rows = [&](const auto& queries, std::span<const std::string> names) {
    const std::vector<Prediction> predictions = classifier.classify(queries, arguments.options);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto& [label, confidence, distance] = predictions[i];
      table.add({names[i], label, static_cast<float>(confidence), distance});
    }
  };
  if (arguments.paths.size() > 1 || !Index::exists(arguments.paths[0]))
    return tabulate_meshes(arguments, table, add_rows);
  const Index queries(arguments.paths[0]);
  add_rows(queries, queries.names());
  table.finish();
  return kDone;
}

}  // namespace shapedex::commands
