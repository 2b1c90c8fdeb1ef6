#include <fmt/format.h>

#include <algorithm>

#include "host/io/text.h"
#include "host/jobs/step_reader.h"

namespace shapedex::jobs {

IndexPlanner::IndexPlanner(const Node& document, const Paths& paths, Plan& plan)
    : paths_(&paths), plan_(&plan) {
  for (const Node& table : tables_of(document.find("collection"))) read_collection(table);
  for (const Node& table : tables_of(document.find("recipe"))) {
    for (const auto& recipe : recipes_[table.key] = recipes_of(table, paths)) {
      if (!recipe->is_calibrated()) continue;
      if (!plan.collections[plan.collection_named(recipe->calibrate)].given_index.empty())
        recipe->calibrate.fail("calibrate: it needs a collection of meshes, not an index");
    }
  }
}

void IndexPlanner::read_collection(const Node& table) {
  Collection collection{table.key, {}, {}, {}};
  std::string list_file;
  commands::OptionList options{commands::file_options(collection.request.paths, list_file),
                               commands::index_options(collection.request)};
  // A job's index mirrors its collection, so it is always pruned.
  std::erase_if(options, [](const commands::Option& option) { return option.name == "prune"; });
  collection.request.prune = true;
  check_keys(table, options, {"index"});
  if (const Node* index = table.find("index")) {
    if (table.items.size() > 1) index->fail("index: it stands alone, instead of paths");
    collection.given_index = paths_->input(*index, index->joined());
    index->checked([&] { Index{collection.given_index}; });
    collection.resolved = {{"index", {collection.given_index}}};
  } else {
    Given given = collection.resolved = values_in(table, options, *paths_);
    given["prune"] = {"true"};
    set_options(table, options, given);
    if (const Node* list = table.find("from-list")) {
      for (const fs::path& path : list->checked([&] { return commands::listed_paths(list_file); }))
        collection.request.paths.push_back(paths_->input(*list, path));
    }
    if (collection.request.paths.empty())
      table.fail("a collection needs 'paths', 'from-list' or 'index'");
  }
  plan_->collections.push_back(std::move(collection));
}

std::size_t IndexPlanner::collection_of(const Node& table) const {
  if (const Node* name = table.find("collection")) return plan_->collection_named(*name);
  if (plan_->collections.size() == 1) return 0;
  table.fail(plan_->collections.empty() ? "this step needs a [collection] table"
                                        : "'collection' is missing, and the job has several");
}

RecipeVariants IndexPlanner::recipes_for(const Node& table) const {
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
  if (name == nullptr) return recipes_of(own, *paths_);
  if (const auto found = recipes_.find(name->joined()); found != recipes_.end())
    return found->second;
  std::vector<std::string> names = Recipe::preset_names();
  if (std::ranges::count(names, name->joined()) == 0) {
    for (const auto& known : recipes_) names.push_back(known.first);
    name->fail_unknown("recipe", name->joined(), names);
  }
  return {std::make_shared<PlannedRecipe>(PlannedRecipe{Recipe::preset(name->joined())})};
}

std::size_t IndexPlanner::index_of(std::size_t collection,
                                   std::shared_ptr<const PlannedRecipe> recipe) {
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

void IndexPlanner::read_index(const Node& table, Outputs& outputs) {
  for (const Variant& variant : variants_of(table)) {
    check_keys(variant.table, {},
               {"collection", "recipe", "preset", "config", "output", "sweep", "cases"});
    const std::size_t collection = collection_of(variant.table);
    if (!plan_->collections[collection].given_index.empty())
      table.fail("its collection is an index already");
    for (const auto& recipe : recipes_for(variant.table)) {
      Settings settings = variant.settings;
      settings.insert(settings.end(), recipe->settings.begin(), recipe->settings.end());
      PlannedIndex& index = plan_->indexes[index_of(collection, recipe)];
      if (!index.output.empty()) table.fail("it makes the same index as " + index.output.string());
      index.output = outputs.of(variant.table, table.key + ".idx", settings);
    }
  }
}

}  // namespace shapedex::jobs
