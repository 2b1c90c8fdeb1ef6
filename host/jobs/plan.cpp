#include "host/jobs/plan.h"

#include <algorithm>

#include "host/commands/shared_options.h"
#include "host/jobs/step_reader.h"

namespace shapedex::jobs {
namespace {

// They run in the file's order, after the indexes and before the report.
const std::vector<std::string> step_kinds{"query",    "neighbors",   "matrix", "duplicates",
                                          "classify", "diff",        "match",  "eval",
                                          "rank",     "sensitivity", "export"};

Options resources_of(const Node& document, const Paths& paths, Options given) {
  commands::Arguments own;
  set_options(document, commands::device_options(), paths, own);
  if (given.device == Device::kAuto) given.device = own.options.device;
  if (given.threads == 0) given.threads = own.options.threads;
  if (given.memory == 0) given.memory = own.options.memory;
  return given;
}

std::unique_ptr<Cluster> cluster_of(const Node& document, const Paths& paths,
                                    const ClusterConnector& connect) {
  const std::string name = document.text_or("cluster", "");
  if (name.empty()) return nullptr;
  const Node& node = *document.find("cluster");
  if (!connect) node.fail("cluster: this program cannot reach one");
  const bool is_address = name.find("://") != std::string::npos;
  return connect(is_address ? name : paths.of(node, name).native());
}

// With options of the command, or as the only step, it also does what the command does.
void read_report(const Node& table, const StepReader& reader, Outputs& outputs, Plan& plan) {
  if (table.kind != Node::kTable) table.fail("expected one table: [report]");
  plan.report = {table.text_or("title", plan.title), outputs.of(table, "report", {})};
  const bool has_options = std::ranges::any_of(
      table.items, [](const Node& item) { return item.key != "title" && item.key != "output"; });
  if (!has_options && !plan.steps.empty()) return;
  // A step of its own has shown the duplicates already, and perhaps with other options.
  const Node* wish = table.find("duplicates");
  const bool has_step = std::ranges::any_of(
      plan.steps, [](const Step& step) { return step.command->name == "duplicates"; });
  Node own = table;
  if ((wish != nullptr ? wish->text == "false" : has_step) &&
      table.find("no-duplicates") == nullptr)
    own.items.push_back({Node::kBoolean, "no-duplicates", "true"});
  plan.steps.push_back(reader.read(command_named("report"), own));
  if (plan.steps.back().tasks.size() > 1)
    table.fail("a report shows one index, so its recipe cannot vary");
}

}  // namespace

bool is_presentation(std::string_view key) {
  constexpr std::array<std::string_view, 8> kKeys{"output", "html", "title",     "format",
                                                  "macro",  "show", "bootstrap", "average-over"};
  return std::ranges::count(kKeys, key) > 0;
}

Plan::Plan(const JobRequest& request, const Options& given) {
  const Node document = read_document(request.file, request.overrides);
  std::vector<std::string> keys{"title",      "cluster", "output", "path",
                                "collection", "recipe",  "index",  "report"};
  keys.insert(keys.end(), step_kinds.begin(), step_kinds.end());
  check_keys(document, commands::device_options(), keys);

  Paths paths(request.file, document.find("path"));
  title = document.text_or("title", request.file.stem());
  const Node* folder = document.find("output");
  output = folder != nullptr
               ? paths.of(*folder, folder->joined())
               : request.file.parent_path() / (request.file.stem().string() + "-results");
  options = resources_of(document, paths, given);
  if (options.cluster == nullptr) {
    cluster = cluster_of(document, paths, request.connect);
    options.cluster = cluster.get();
  }

  Outputs outputs(*this, paths);
  Supplies supplies(document, paths, *this);
  for (const Node& table : tables_of(document.find("index"))) supplies.read_index(table, outputs);
  const StepReader reader(*this, paths, supplies, outputs);
  for (const Node& kind : document.items) {
    if (std::ranges::count(step_kinds, kind.key) == 0) continue;
    for (const Node& table : tables_of(&kind))
      steps.push_back(reader.read(command_named(kind.key), table));
  }
  if (const Node* table = document.find("report")) read_report(*table, reader, outputs, *this);
  if (steps.empty() && indexes.empty())
    document.fail("the job has no step, such as [index] or [eval]");
}

std::size_t Plan::collection_named(const Node& name) const {
  std::vector<std::string> names;
  for (const Collection& collection : collections) names.push_back(collection.name);
  const auto found = std::ranges::find(names, name.joined());
  if (found == names.end()) name.fail_unknown("collection", name.joined(), names);
  return found - names.begin();
}

}  // namespace shapedex::jobs
