#include <algorithm>

#include "host/commands/page.h"
#include "host/io/packet.h"

namespace shapedex::commands {
namespace {

struct Profile {
  std::string name;
  Nuisance nuisance;
  std::vector<Variation> variations;
};

void print_profiles(Format format, std::span<const Profile> profiles, Console& console) {
  Table table(console, format, {"method", "channel", "level", "distance"});
  for (const Profile& profile : profiles) {
    for (const auto& [channel, level, distance] : profile.variations)
      table.add({profile.name, channel, level, static_cast<float>(distance)});
  }
  table.finish();
}

// One to a channel, with a series for each profile.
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
        plot = plots.insert(
            plot, {title,
                   std::string(x_label),
                   is_cost ? "Cost of matching the original" : "Distance from the original",
                   {}});
      }
      if (plot->series.empty() || plot->series.back().name != profile.name)
        plot->series.push_back({profile.name, {}});
      plot->series.back().points.push_back({variation.level, variation.distance});
    }
  }
  return plots;
}

struct SensitivityCommand final : SweepCommand {
  SensitivityRequest request;
  std::optional<Recipe> recipe;

  OptionList declare() override {
    return {sensitivity_options(request), recipe_options(recipe), page_options(),
            device_options(options)};
  }

  int run(Console& console) override {
    if (!html.empty()) Report::check_destination(html);
    if (!recipe) recipe = Recipe::standard();
    return present(std::array{SweepRow{recipe->name, {}, {measure(true)}}}, console, console);
  }

  std::string measure(bool /*with_details*/) override {
    return Packer()
        .put(Profile{"", request.nuisance, sensitivity(*recipe, request, options)})
        .seal();
  }

  int present(std::span<const SweepRow> rows, Console& console, Console& /*screen*/) override {
    Page page(*this);
    std::vector<Profile> profiles;
    for (const SweepRow& row : rows)
      profiles.emplace_back(Unpacker(row.trials[0]).get<Profile>()).name = row.name;
    print_profiles(format, profiles, console);
    page->add_plots(title, plots_of(profiles));
    return page.finish(console);
  }

  void use_recipe(const Recipe& given) override { recipe = given; }
  void check(const IsPending& /*is_pending*/) const override {
    check_sensitivity(*recipe, request);
  }
};

}  // namespace

CommandType sensitivity_command() {
  return {"sensitivity",
          "Measure how resolution, noise or rotation moves a descriptor",
          "sphere --vary noise --preset paper",
          make_command<SensitivityCommand>,
          CommandType::kStep,
          "Sensitivity"};
}

}  // namespace shapedex::commands
