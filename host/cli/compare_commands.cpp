// Commands that compare models.
#include <fmt/format.h>

#include "host/cli/commands.h"
#include "shapedex/error.h"

namespace shapedex::cli {
namespace {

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

// Reads the mesh files a group at a time, so that a long list stays within the memory, and hands
// each group to `work(meshes, names)`, which fills the table. Returns the exit status.
template <class Work>
int tabulate_meshes(const Arguments& arguments, Table& table, const Work& work) {
  const std::uint64_t group_triangles =
      (arguments.options.memory > 0 ? arguments.options.memory : std::uint64_t{1} << 30) / 128;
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
    work(meshes, names);
    meshes.clear();
    names.clear();
    triangles = 0;
  }
  if (skipped == arguments.paths.size()) return kFailed;
  table.finish();
  return skipped > 0 ? kSomeSkipped : kDone;
}

Evaluation evaluation_of(const Arguments& arguments) {
  const Metric& metric = arguments.metric;
  if (std::filesystem::is_directory(arguments.target))
    return evaluate(Index(arguments.target), arguments.labels, metric, arguments.options);
  if (!metric.channels.empty() || !metric.invariant)
    throw UsageError("--channels and --metric need an index: a matrix's distances are fixed");
  if (metric.distinguish_mirrors || metric.size_weight != 0) {
    throw UsageError(
        "--distinguish-mirrors and --size-weight need an index: a matrix's distances are fixed");
  }
  if (metric.matching || metric.shortlist)
    throw UsageError("--matching and --shortlist need an index: a matrix's distances are fixed");
  return (metric.rerank ? evaluate_reranked_matrix : evaluate_matrix)(
      arguments.target, arguments.labels, arguments.options);
}

std::vector<double> values_of(const Scores& scores) {
  const auto [nn, ft, st, e, dcg, map] = scores;
  return {nn, ft, st, e, dcg, map};
}

void print_scores(Format format, const Scores& scores, const std::optional<Scores>& plain) {
  std::vector<double> values = values_of(scores);
  if (format == Format::kTable) {
    const auto line = [](const Scores& some) {
      return fmt::format("{:.3f}", fmt::join(values_of(some), "  "));
    };
    print("NN     FT     ST     E      DCG    mAP\n");
    return print(plain ? fmt::format("{}  re-ranked\n{}  plain\n", line(scores), line(*plain))
                       : line(scores) + '\n');
  }
  std::vector<std::string_view> keys{"nn", "ft", "st", "e", "dcg", "map"};
  if (plain) {
    keys.insert(keys.end(),
                {"plain_nn", "plain_ft", "plain_st", "plain_e", "plain_dcg", "plain_map"});
    for (const double value : values_of(*plain)) values.push_back(value);
  }
  Table::print_record(format, keys, {values.begin(), values.end()});
}

}  // namespace

int run_query(Arguments& arguments, Console& console) {
  const Index index(arguments.target);
  Table table = neighbor_table(arguments.format);
  return tabulate_meshes(arguments, table, [&](const auto& meshes, const auto& names) {
    query(index, meshes, search_of(arguments), printer(table, console, names, index.names()),
          arguments.options);
  });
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
  const Evaluation result = evaluation_of(arguments);
  console.say(fmt::format("{} average over {} queries in {} classes, among {} models",
                          arguments.macro ? "macro" : "micro", result.queries, result.classes,
                          result.models));
  const auto average = [&](const auto& both) { return arguments.macro ? both.macro : both.micro; };
  print_scores(arguments.format, average(result),
               result.plain ? std::optional(average(*result.plain)) : std::nullopt);
  return kDone;
}

int run_classify(Arguments& arguments, Console& console) {
  ClassifyRequest request{
      .labels = arguments.labels, .method = arguments.method, .metric = arguments.metric};
  request.k = arguments.k.value_or(request.k);
  const Classifier classifier(Index(arguments.target), request, arguments.options);
  Table table(arguments.format, {"query", "class", "confidence", "distance"});
  const auto add_rows = [&](const auto& queries, std::span<const std::string> names) {
    const std::vector<Prediction> predictions = classifier.classify(queries, arguments.options);
    console.clear_bar();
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

}  // namespace shapedex::cli
