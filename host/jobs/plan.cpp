#include "host/jobs/plan.h"

#include <algorithm>

#include "host/jobs/step_reader.h"

namespace shapedex::jobs {
namespace {

using commands::CommandType;

Options resources_of(const Node& document, const Paths& paths, Options given) {
  Options own;
  const commands::OptionList options = commands::device_options(own);
  set_options(document, options, values_in(document, options, paths));
  if (given.device == Device::kAuto) given.device = own.device;
  if (!given.gpu) given.gpu = own.gpu;
  if (given.threads == 0) given.threads = own.threads;
  if (given.memory == 0) given.memory = own.memory;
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
  // The report has a flag for each view that a step can make too, perhaps with other options.
  const CommandType& type = *commands::command_type(table.key);
  const commands::OptionList options = type.options(commands::kJobs);
  Node own = table;
  for (const Step& step : plan.steps) {
    const std::string& view = step.type->name;
    if (options.find(view) != nullptr && own.find(view) == nullptr &&
        own.find("no-" + view) == nullptr)
      own.items.push_back({Node::kBoolean, view, "false"});
  }
  plan.steps.push_back(reader.read(type, own));
  if (plan.steps.back().tasks.size() > 1)
    table.fail("a report shows one index, so its recipe cannot vary");
}

}  // namespace

bool Step::is_presentation(std::string_view key) const {
  const commands::Option* option = options.find(key);
  return is_sweep &&
         (option != nullptr ? option->effect == commands::Option::kPresentation : key == "output");
}

std::unique_ptr<commands::Command> Step::command_of(
    const Task& task, const Options& resources, const Recipe* recipe,
    const std::function<std::string(std::size_t)>& folder_of) const {
  Given given = task.destinations;
  given.insert(task.resolved.begin(), task.resolved.end());
  if (task.index) given["collection"] = {folder_of(*task.index)};
  if (task.against) given["against"] = {folder_of(*task.against)};
  std::unique_ptr<commands::Command> command = type->create();
  command->options = resources;
  if (recipe != nullptr) task.table.checked([&] { command->use_recipe(*recipe); });
  set_options(task.table, command->declare().of(commands::kJobs), given);
  const Options& own = command->options;
  if (own.threads != resources.threads || own.memory != resources.memory ||
      own.gpu != resources.gpu)
    command->options.engine = nullptr;
  command->title =
      is_sweep || task.settings.empty() ? title : title + ": " + label_of(task.settings);
  return command;
}

Plan::Plan(const JobRequest& request, const Options& given) {
  const Node document = read_document(request.file, request.overrides);
  std::vector<std::string> keys{"title",      "cluster", "output", "path",
                                "collection", "recipe",  "index"};
  for (const CommandType& type : commands::command_types()) {
    if (type.in_jobs != CommandType::kNoStep) keys.push_back(type.name);
  }
  check_keys(document, commands::device_options(options), keys);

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
  IndexPlanner planner(document, paths, *this);
  for (const Node& table : tables_of(document.find("index"))) planner.read_index(table, outputs);
  const StepReader reader(*this, paths, planner, outputs);
  // Steps run in the file's order, after the indexes and before the report.
  for (const Node& kind : document.items) {
    const CommandType* type = commands::command_type(kind.key);
    if (type == nullptr || type->in_jobs == CommandType::kNoStep ||
        type->in_jobs == CommandType::kReport)
      continue;
    for (const Node& table : tables_of(&kind)) steps.push_back(reader.read(*type, table));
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
