#include <algorithm>

#include "host/commands/page.h"
#include "host/commands/scoring.h"

namespace shapedex::commands {

void print_profiles(Format format, std::span<const Profile> profiles, Console& console) {
  Table table(console, format, {"method", "channel", "level", "distance"});
  for (const Profile& profile : profiles) {
    for (const auto& [channel, level, distance] : profile.variations)
      table.add({profile.name, channel, level, static_cast<float>(distance)});
  }
  table.finish();
}

std::vector<Plot> plots_of(std::span<const Profile> profiles) {
  constexpr std::array kAxes{"Segments around the axis", "Noise, as a share of the diagonal",
                             "Rotation in degrees", "Samples on the copy"};
  std::vector<Plot> plots;
  for (const Profile& profile : profiles) {
    const std::string_view x_label = kAxes.at(static_cast<std::size_t>(profile.nuisance));
    for (const Variation& variation : profile.variations) {
      const bool is_cost = variation.channel == kContextsName;
      const std::string title = is_cost ? "Shape contexts" : "Channel " + variation.channel;
      auto plot = std::ranges::find_if(
          plots, [&](const Plot& one) { return one.title == title && one.x_label == x_label; });
      if (plot == plots.end()) {
        plot =
            plots.insert(plot, {title,
                                std::string(x_label),
                                is_cost ? "Cost of matching the original" : "L1 from the original",
                                {}});
      }
      if (plot->series.empty() || plot->series.back().name != profile.name)
        plot->series.push_back({profile.name, {}});
      plot->series.back().points.push_back({variation.level, variation.distance});
    }
  }
  return plots;
}

int run_sensitivity(Arguments& arguments, Console& console) {
  Page page(arguments, "Sensitivity");
  const Recipe recipe = named_recipe(arguments).value_or(Recipe::standard());
  const std::array profiles{Profile{recipe.name, arguments.sensitivity.nuisance,
                                    sensitivity(recipe, arguments.sensitivity, arguments.options)}};
  print_profiles(arguments.format, profiles, console);
  page->add_plots(page.title(), plots_of(profiles));
  return page.finish(console);
}

}  // namespace shapedex::commands
