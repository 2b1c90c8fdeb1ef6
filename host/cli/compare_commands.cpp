// Commands that compare models.
#include <fmt/core.h>

#include "host/cli/commands.h"
#include "shapedex/error.h"

namespace shapedex::cli {
namespace {

Search search_of(const Arguments& arguments) {
  Search search;
  search.k = arguments.k.value_or(arguments.radius ? SIZE_MAX : search.k);
  search.radius = arguments.radius.value_or(search.radius);
  search.metric = arguments.metric;
  return search;
}

std::optional<Index> other_index(const Arguments& arguments) {
  return arguments.against.empty() ? std::nullopt : std::optional(Index(arguments.against));
}

Table neighbor_table(Format format) { return {format, {"query", "rank", "match", "distance"}}; }

NeighborSink printer(Table& table, Console& console, std::span<const std::string> queries,
                     std::span<const std::string> matches) {
  return [&table, &console, queries, matches](std::size_t query, std::span<const Neighbor> found) {
    console.clear_bar();
    std::uint64_t rank = 0;
    for (const auto [distance, model] : found)
      table.add({queries[query], ++rank, matches[model], distance});
  };
}

}  // namespace

int run_query(Arguments& arguments, Console& console) {
  // Meshes are read a group at a time, so that a long list of queries stays within the memory.
  const std::uint64_t group_triangles =
      (arguments.options.memory > 0 ? arguments.options.memory : std::uint64_t{1} << 30) / 128;
  const Index index(arguments.target);
  Table table = neighbor_table(arguments.format);
  std::vector<Mesh> meshes;
  std::vector<std::string> names;
  std::uint64_t triangles = 0;
  std::size_t skipped = 0;
  for (const auto& path : arguments.paths) {
    try {
      triangles += meshes.emplace_back(path).info().triangles;
      names.push_back(path.string());
    } catch (const Error& error) {
      arguments.options.skipped(path.string(), error.what());
      ++skipped;
    }
    if (meshes.empty() || (triangles < group_triangles && &path != &arguments.paths.back()))
      continue;
    query(index, meshes, search_of(arguments), printer(table, console, names, index.names()),
          arguments.options);
    meshes.clear();
    names.clear();
    triangles = 0;
  }
  if (skipped == arguments.paths.size()) return kFailed;
  table.finish();
  return skipped > 0 ? kSomeSkipped : kDone;
}

int run_neighbors(Arguments& arguments, Console& console) {
  const Index index(arguments.target);
  const std::optional<Index> against = other_index(arguments);
  Table table = neighbor_table(arguments.format);
  const auto [pairs, refined] = neighbors(
      index, against, search_of(arguments),
      printer(table, console, index.names(), against.value_or(index).names()), arguments.options);
  table.finish();
  flush_output();
  if (pairs > 0) {
    console.say(fmt::format("{} pairs, {:.2f}% refined", abbreviated(static_cast<double>(pairs)),
                            100 * static_cast<double>(refined) / static_cast<double>(pairs)));
  }
  return kDone;
}

int run_matrix(Arguments& arguments, Console& console) {
  write_matrix(Index(arguments.target),
               {other_index(arguments), arguments.labels.file, arguments.metric}, arguments.output,
               arguments.options);
  console.say(fmt::format("wrote {0}, with names in {0}.rows.txt and {0}.columns.txt",
                          arguments.output.string()));
  return kDone;
}

int run_eval(Arguments& arguments, Console& console) {
  const bool is_index = std::filesystem::is_directory(arguments.target);
  if (!is_index && (!arguments.metric.channels.empty() || !arguments.metric.invariant)) {
    throw UsageError("--channels and --metric need an index: a matrix's distances are fixed");
  }
  const Evaluation result =
      is_index
          ? evaluate(Index(arguments.target), arguments.labels, arguments.metric, arguments.options)
          : evaluate_matrix(arguments.target, arguments.labels, arguments.options);
  console.say(fmt::format("{} average over {} queries in {} classes, among {} models",
                          arguments.macro ? "macro" : "micro", result.queries, result.classes,
                          result.models));
  const auto [nn, ft, st, e, dcg, map] = arguments.macro ? result.macro : result.micro;
  if (arguments.format == Format::kTable) {
    print(fmt::format(
        "NN     FT     ST     E      DCG    mAP\n{:.3f}  {:.3f}  {:.3f}  {:.3f}  {:.3f}  {:.3f}\n",
        nn, ft, st, e, dcg, map));
  } else {
    Table::print_record(arguments.format, {"nn", "ft", "st", "e", "dcg", "map"},
                        {nn, ft, st, e, dcg, map});
  }
  return kDone;
}

}  // namespace shapedex::cli
