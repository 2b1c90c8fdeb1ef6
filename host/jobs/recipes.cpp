#include "host/jobs/recipes.h"

#include <fmt/core.h>

#include "host/descriptor/encoder.h"
#include "host/io/text.h"
#include "tools/shapes/solids.h"

namespace shapedex::jobs {
namespace {

constexpr std::string_view kContexts = "contexts.";

// Each key of a recipe's [contexts] table, as a job spells it, and its line.
std::map<std::string, std::string> context_lines(const ShapeContexts& contexts) {
  const std::string text = Recipe{"", {}, contexts}.toml();
  std::string_view rest = std::string_view(text).substr(text.find("[contexts]"));
  std::map<std::string, std::string> lines;
  for (take_line(rest); !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (!line.empty())
      lines.emplace(fmt::format("{}{}", kContexts, line.substr(0, line.find(' '))), line);
  }
  return lines;
}

// Through the recipe's own reader, so that each key means what it does in a recipe file.
void change_contexts(Recipe& recipe, const Node& change) {
  if (!recipe.contexts)
    change.fail(fmt::format("the recipe '{}' has no shape contexts", recipe.name));
  auto lines = context_lines(*recipe.contexts);
  lines[change.key] = fmt::format("{} = {}", change.key.substr(kContexts.size()), change.toml());
  std::string text = "[contexts]\n";
  for (const auto& [key, line] : lines) text += line + '\n';
  try {
    recipe.contexts = Recipe::parse(text, change.key).contexts;
  } catch (const DataError& error) {
    const std::string_view message = error.what();
    change.fail(fmt::format("{}{}", change.key, message.substr(message.rfind(": "))));
  }
}

PlannedRecipe recipe_of(const Variant& variant, const Paths& paths) {
  PlannedRecipe planned{.start = Recipe::standard(), .settings = variant.settings};
  const commands::OptionList options{
      commands::recipe_options([&](const Recipe& named) { planned.start = named; }),
      commands::number("bandwidth-scale", "a number", "", planned.scale, 0.01, 100),
      commands::number("bandwidth-jitter", "a number", "", planned.jitter, 0, 0.99),
      commands::one_of("bandwidth", {"averaged", "per-mesh"}, "",
                       [&](std::size_t word) { planned.per_mesh = word == 1; }),
      commands::whole("seed", "", planned.seed, 0).needing("bandwidth-jitter")};
  std::vector<std::string> others{"calibrate", "sweep", "cases"};
  for (const auto& [key, line] : context_lines({})) others.push_back(key);
  const Node& table = variant.table;
  check_keys(table, options, others);
  set_options(table, options, values_in(table, options, paths));
  for (const Node& item : table.items) {
    if (item.key.starts_with(kContexts)) change_contexts(planned.start, item);
  }
  if (planned.per_mesh && (planned.scale != 1 || planned.jitter != 0))
    table.fail("bandwidths of each mesh's own cannot be scaled or jittered");
  if (const Node* calibrate = table.find("calibrate")) {
    planned.calibrate = *calibrate;
    planned.calibrate.text = calibrate->joined();
  }
  if (!planned.is_calibrated()) table.checked([&] { Encoder{planned.finished(planned.start)}; });
  return planned;
}

}  // namespace

Recipe PlannedRecipe::finished(Recipe fitted) const {
  shapes::Random random(seed);
  for (Channel& channel : fitted.channels) {
    for (Axis& axis : channel.axes) {
      for (double& bandwidth : axis.bandwidth)
        bandwidth *= per_mesh ? 0 : scale * random.between(1 - jitter, 1 + jitter);
    }
  }
  return fitted;
}

std::string PlannedRecipe::identity() const {
  Recipe recipe = finished(start);
  recipe.name.clear();
  if (!is_calibrated()) return recipe.toml();
  return fmt::format("{} {} {} {} {} {}", recipe.toml(), calibrate.text, per_mesh, scale, jitter,
                     seed);
}

RecipeVariants recipes_of(const Node& table, const Paths& paths) {
  RecipeVariants recipes;
  for (const Variant& variant : variants_of(table))
    recipes.push_back(std::make_shared<PlannedRecipe>(recipe_of(variant, paths)));
  return recipes;
}

}  // namespace shapedex::jobs
