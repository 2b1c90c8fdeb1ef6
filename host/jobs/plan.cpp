#include "host/jobs/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "host/commands/shared_options.h"
#include "host/search/matrix_format.h"

namespace shapedex::jobs {
namespace {

using commands::Arguments;
using commands::Command;
using commands::Option;
using commands::OptionList;

const std::vector<std::string> step_kinds{"index",      "query",       "neighbors", "matrix",
                                          "duplicates", "classify",    "match",     "eval",
                                          "rank",       "sensitivity", "export",    "report"};

const Command& command_named(std::string_view name) {
  return *std::ranges::find(commands::single_commands(), name, &Command::name);
}

const Option* option_named(const Command& command, std::string_view name) {
  const auto found = std::ranges::find(command.options, name, &Option::name);
  return found == command.options.end() ? nullptr : &*found;
}

std::string text_or(const Node& table, std::string_view key, const std::string& fallback) {
  const Node* node = table.find(key);
  return node != nullptr ? node->joined() : fallback;
}

// "d.npy" becomes "d-R_T-l1.npy".
fs::path with_settings(const fs::path& name, const Settings& settings) {
  if (settings.empty()) return name;
  std::string suffix = label_of(settings);
  for (char& c : suffix) {
    const bool is_plain =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' || c == '=';
    c = is_plain ? c : c == ' ' ? '-' : '_';
  }
  return name.parent_path() /
         (name.stem().string() + '-' + suffix.substr(0, 150) + name.extension().string());
}

class Reader {
 public:
  Reader(const JobRequest& request, Plan& plan)
      : plan_(&plan),
        document_(read_document(request.file, request.overrides)),
        paths_(request.file, document_.find("path")) {
    std::vector<std::string> keys{"title", "output", "cluster", "path", "collection", "recipe"};
    keys.insert(keys.end(), step_kinds.begin(), step_kinds.end());
    check_keys(document_, commands::device_options(), keys);
    plan.title = text_or(document_, "title", request.file.stem());
    const Node* output = document_.find("output");
    plan.output = output != nullptr
                      ? paths_.of(*output, output->joined())
                      : request.file.parent_path() / (request.file.stem().string() + "-results");
    taken_.emplace(plan.manifest().lexically_normal(), "the manifest");
  }

  void read_resources(const Options& given) {
    Arguments arguments;
    set_options(document_, commands::device_options(), paths_, arguments);
    Options& options = plan_->options = given;
    if (given.device == Device::kAuto) options.device = arguments.options.device;
    if (given.threads == 0) options.threads = arguments.options.threads;
    if (given.memory == 0) options.memory = arguments.options.memory;
  }

  void read_cluster(const ClusterConnector& connect) {
    const std::string name = text_or(document_, "cluster", "");
    if (name.empty() || plan_->options.cluster != nullptr) return;
    const Node& node = *document_.find("cluster");
    if (!connect) node.fail("cluster: this program cannot reach one");
    const bool is_address = name.find("://") != std::string::npos;
    plan_->cluster = connect(is_address ? name : paths_.of(node, name).native());
    plan_->options.cluster = plan_->cluster.get();
  }

  void read_tables() {
    for (const Node& table : tables_of(document_.find("collection"))) read_collection(table);
    for (const Node& table : tables_of(document_.find("recipe"))) {
      for (const auto& recipe : recipes_[table.key] = recipes_of(table, paths_)) {
        if (!recipe->is_calibrated()) continue;
        if (!plan_->collections[plan_->collection_named(recipe->calibrate)].given_index.empty())
          recipe->calibrate.fail("calibrate: it needs a collection of meshes, not an index");
      }
    }
    for (const Node& table : tables_of(document_.find("index"))) read_index(table);
    for (const Node& kind : document_.items) {
      if (std::ranges::count(step_kinds, kind.key) == 0 || kind.key == "index" ||
          kind.key == "report")
        continue;
      for (const Node& table : tables_of(&kind)) read_step(command_named(kind.key), table);
    }
    if (const Node* report = document_.find("report")) read_report(*report);
    if (plan_->steps.empty() && plan_->indexes.empty())
      document_.fail("the job has no step, such as [index] or [eval]");
  }

 private:
  void read_collection(const Node& table) {
    const OptionList options = options_of(
        command_named("index"),
        {"output", "preset", "config", "prune", "format", "device", "threads", "memory"});
    check_keys(table, options, {"index"});
    Collection collection{table.key, {}, {}, {}};
    if (const Node* index = table.find("index")) {
      if (table.items.size() > 1) index->fail("index: it stands alone, instead of paths");
      collection.given_index = paths_.input(*index, index->joined());
      index->checked([&] { Index{collection.given_index}; });
      collection.resolved = {{"index", {collection.given_index}}};
    } else {
      // A job's index mirrors its collection, so it is always pruned.
      Node pruned = table;
      pruned.items.push_back({Node::kBoolean, "prune", "true"});
      Arguments arguments;
      collection.resolved = set_options(pruned, options, paths_, arguments);
      collection.request = arguments.index;
      collection.request.prune = true;
      collection.request.paths = arguments.paths;
      if (const Node* list = table.find("from-list")) {
        for (const fs::path& path :
             list->checked([&] { return commands::listed_paths(arguments.from_list); }))
          collection.request.paths.push_back(paths_.input(*list, path));
      }
      if (collection.request.paths.empty())
        table.fail("a collection needs 'paths', 'from-list' or 'index'");
    }
    plan_->collections.push_back(std::move(collection));
  }

  std::size_t collection_of(const Node& table) {
    if (const Node* name = table.find("collection")) return plan_->collection_named(*name);
    if (plan_->collections.size() == 1) return 0;
    table.fail(plan_->collections.empty() ? "this step needs a [collection] table"
                                          : "'collection' is missing, and the job has several");
  }

  RecipeVariants recipes_for(const Node& table) {
    Node own = table;
    std::erase_if(own.items,
                  [](const Node& item) { return item.key != "preset" && item.key != "config"; });
    const Node* name = table.find("recipe");
    if (name != nullptr && !own.items.empty())
      name->fail("'recipe' cannot go with 'preset' or 'config'");
    if (name == nullptr && own.items.empty() && !recipes_.empty()) {
      if (recipes_.size() > 1) table.fail("'recipe' is missing, and the job has several");
      return recipes_.begin()->second;
    }
    if (name == nullptr) return recipes_of(own, paths_);
    if (const auto found = recipes_.find(name->joined()); found != recipes_.end())
      return found->second;
    std::vector<std::string> names = Recipe::preset_names();
    if (std::ranges::count(names, name->joined()) == 0) {
      for (const auto& known : recipes_) names.push_back(known.first);
      name->fail_unknown("recipe", name->joined(), names);
    }
    return {std::make_shared<PlannedRecipe>(PlannedRecipe{Recipe::preset(name->joined())})};
  }

  std::size_t index_of(std::size_t collection, std::shared_ptr<const PlannedRecipe> recipe) {
    const Collection& own = plan_->collections[collection];
    if (!own.given_index.empty()) recipe = nullptr;
    const auto [known, is_new] = index_numbers_.try_emplace(
        {collection, recipe ? recipe->identity() : ""}, plan_->indexes.size());
    if (!is_new) return known->second;
    std::string name = "index of " + own.name;
    if (recipe) name += fmt::format(" by {} {}", recipe->start.name, label_of(recipe->settings));
    plan_->indexes.push_back({std::string(trimmed(name)), collection, std::move(recipe)});
    return known->second;
  }

  fs::path output_at(const Node& place, const fs::path& name, const Settings& settings) {
    const fs::path inside = with_settings(name, settings).lexically_normal();
    const std::string first = inside.empty() ? "." : inside.begin()->string();
    if (inside.is_absolute() || first == ".." || first == "." || first.starts_with(".shapedex"))
      place.fail(fmt::format("'{}' must be a name inside the job's output folder", name.string()));
    fs::path path = plan_->output / (inside.has_filename() ? inside : inside.parent_path());
    const auto [owner, is_new] = taken_.emplace(path.lexically_normal(), "that of " + place.where);
    if (!is_new) place.fail(fmt::format("the output {} is also {}", path.string(), owner->second));
    paths_.promise(path);
    return path;
  }

  fs::path output_of(const Node& table, const std::string& fallback, const Settings& settings) {
    const Node* output = table.find("output");
    return output_at(output != nullptr ? *output : table, text_or(table, "output", fallback),
                     settings);
  }

  void read_index(const Node& table) {
    for (const Variant& variant : variants_of(table)) {
      check_keys(variant.table, commands::recipe_options(),
                 {"collection", "recipe", "output", "sweep", "cases"});
      const std::size_t collection = collection_of(variant.table);
      if (!plan_->collections[collection].given_index.empty())
        table.fail("its collection is an index already");
      for (const auto& recipe : recipes_for(variant.table)) {
        Settings settings = variant.settings;
        settings.insert(settings.end(), recipe->settings.begin(), recipe->settings.end());
        PlannedIndex& index = plan_->indexes[index_of(collection, recipe)];
        if (!index.output.empty())
          table.fail("it makes the same index as " + index.output.string());
        index.output = output_of(variant.table, table.key + ".idx", settings);
      }
    }
  }

  void set_outputs(const Step& step, const Node& table, Task& task) {
    const Command& command = *step.command;
    const Settings settings = step.gathers() ? Settings() : task.settings;
    if (command.name == "report") return;
    if (option_named(command, "output") == nullptr) {
      const std::string format = text_or(table, "format", "csv");
      task.printed =
          output_of(table, table.key + (format == "table" ? ".txt" : '.' + format), settings);
      task.outputs.push_back(task.printed);
      if (table.find("format") == nullptr)
        task.arguments.format =
            task.printed.extension() == ".json" ? commands::Format::kJson : commands::Format::kCsv;
    }
    for (const Option& option : command.options) {
      const Node* node = table.find(option.name);
      if (option.role != Option::kOutput || (node == nullptr && !option.is_required)) continue;
      const fs::path path =
          node != nullptr
              ? output_at(*node, node->joined(), settings)
              : output_of(table, table.key + (command.name == "matrix" ? ".npy" : ""), settings);
      option.set(task.arguments, path);
      task.outputs.push_back(path);
      if (command.name == "matrix")
        task.outputs.insert(task.outputs.end(), {row_names_path(path), column_names_path(path)});
    }
  }

  // All of a task but its recipe and its outputs.
  Task task_of(const Command& command, const Variant& variant) {
    const Node& table = variant.table;
    const bool takes_matrix = command.name == "eval" || command.name == "rank";
    const OptionList options = options_of(command, {"preset", "config"});
    std::vector<std::string> others{"recipe", "preset", "config", "title",
                                    "output", "sweep",  "cases"};
    if (takes_matrix) others.emplace_back("matrix");
    if (command.name == "eval") others.emplace_back("average-over");
    check_keys(table, options, others);

    Task task{variant.settings, {}, {}};
    task.arguments.options = plan_->options;
    task.resolved = set_options(table, options, paths_, task.arguments);
    for (const auto& [key, values] : task.resolved) {
      const Option::Role role = option_named(command, key)->role;
      std::vector<fs::path>& inputs = role == Option::kMesh ? task.meshes : task.files;
      if (role != Option::kPlain) inputs.insert(inputs.end(), values.begin(), values.end());
    }
    if (const Node* matrix = table.find("matrix")) {
      for (const char* key : {"collection", "against", "recipe", "preset", "config"}) {
        if (table.find(key) != nullptr)
          matrix->fail(fmt::format("'matrix' cannot go with '{}'", key));
      }
      task.files.push_back(paths_.input(*matrix, matrix->joined()));
      task.arguments.eval.sources = {task.files.back()};
      task.resolved.emplace_back("matrix", task.arguments.eval.sources);
    }
    return task;
  }

  // One task for each variant of the recipe.
  std::vector<Task> with_recipes(const Command& command, const Node& table, const Task& bare) {
    const bool names_recipe = table.find("recipe") != nullptr || table.find("preset") != nullptr ||
                              table.find("config") != nullptr;
    if (table.find("matrix") != nullptr || (command.name == "match" && !names_recipe))
      return {bare};
    std::vector<std::size_t> collections;
    if (option_named(command, "collection") != nullptr) collections.push_back(collection_of(table));
    if (const Node* against = table.find("against"))
      collections.push_back(plan_->collection_named(*against));
    const auto given = std::ranges::find_if(
        collections, [&](std::size_t i) { return !plan_->collections[i].given_index.empty(); });
    if (given != collections.end() && names_recipe)
      table.fail("a collection that is an index has its own recipe");
    const RecipeVariants recipes =
        given == collections.end() ? recipes_for(table)
                                   : RecipeVariants{std::make_shared<PlannedRecipe>(PlannedRecipe{
                                         Index(plan_->collections[*given].given_index).recipe()})};
    std::vector<Task> tasks;
    for (const auto& recipe : recipes) {
      Task& task = tasks.emplace_back(bare);
      task.settings.insert(task.settings.end(), recipe->settings.begin(), recipe->settings.end());
      if (collections.empty()) task.recipe = recipe;
      if (!collections.empty()) task.index = index_of(collections[0], recipe);
      if (collections.size() > 1) task.against = index_of(collections[1], recipe);
    }
    return tasks;
  }

  void read_step(const Command& command, const Node& table) {
    const bool is_named = table.key != command.name;
    Step step{&command, is_named ? command.name + '.' + table.key : command.name,
              text_or(table, "title", table.key)};
    const Node* average = table.find("average-over");
    if (average != nullptr) step.average_over = average->joined();
    for (const Variant& variant : variants_of(table)) {
      for (const Node& item : variant.table.items) {
        const Node* fixed = table.find(item.key);
        if (step.gathers() && is_presentation(item.key) &&
            (fixed == nullptr || fixed->text != item.text))
          item.fail(fmt::format("'{}' holds for the whole step, and cannot vary", item.key));
      }
      for (Task& task : with_recipes(command, variant.table, task_of(command, variant))) {
        if (!step.gathers() || step.tasks.empty()) set_outputs(step, variant.table, task);
        variant.table.checked([&] { check_task(*plan_, step, task); });
        step.tasks.push_back(std::move(task));
        if (step.tasks.size() > kMostVariants)
          table.fail(fmt::format("a step has at most {} tasks", kMostVariants));
      }
    }
    std::vector<std::string> swept;
    for (const Task& task : step.tasks) {
      for (const auto& setting : task.settings) swept.push_back(setting.first);
    }
    if (average != nullptr && std::ranges::count(swept, step.average_over) == 0)
      average->fail_unknown("swept key", step.average_over, swept);
    if (step.tasks.size() == 1 &&
        step.tasks[0].arguments.eval.table == commands::ScoreTable::kGains)
      table.fail("gains need two methods: add cases or a sweep");
    plan_->steps.push_back(std::move(step));
  }

  // With a collection, or as the only step, it also does what the command does.
  void read_report(const Node& table) {
    if (table.kind != Node::kTable) table.fail("expected one table: [report]");
    plan_->report = {text_or(table, "title", plan_->title), output_of(table, "report", {})};
    const bool has_options = std::ranges::any_of(
        table.items, [](const Node& item) { return item.key != "title" && item.key != "output"; });
    if (!has_options && !plan_->steps.empty()) return;
    read_step(command_named("report"), table);
    if (plan_->steps.back().tasks.size() > 1)
      table.fail("a report shows one index, so its recipe cannot vary");
  }

  Plan* plan_;
  Node document_;
  Paths paths_;
  std::map<std::string, RecipeVariants> recipes_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> index_numbers_;
  std::map<fs::path, std::string> taken_;
};

}  // namespace

bool is_presentation(std::string_view key) {
  constexpr std::array<std::string_view, 8> kKeys{"output", "html", "title",     "format",
                                                  "macro",  "show", "bootstrap", "average-over"};
  return std::ranges::count(kKeys, key) > 0;
}

Plan::Plan(const JobRequest& request, const Options& given) {
  Reader reader(request, *this);
  reader.read_resources(given);
  reader.read_cluster(request.connect);
  reader.read_tables();
}

std::size_t Plan::collection_named(const Node& name) const {
  std::vector<std::string> names;
  for (const Collection& collection : collections) names.push_back(collection.name);
  const auto found = std::ranges::find(names, name.joined());
  if (found == names.end()) name.fail_unknown("collection", name.joined(), names);
  return found - names.begin();
}

}  // namespace shapedex::jobs
