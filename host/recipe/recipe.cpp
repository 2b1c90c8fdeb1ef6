#include "shapedex/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/contexts/context_encoder.h"
#include "host/contexts/settings.h"
#include "host/io/output_file.h"
#include "host/io/text.h"
#include "host/recipe/features.h"
#include "host/recipe/scott.h"
#include "kernels/fixed_point.h"
#include "kernels/grid.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

struct Preset {
  std::string_view name;
  std::string_view toml;
};

constexpr Preset kPresets[] = {
#include "presets.inc"
};

constexpr std::string_view kMark =
    "# Written by shapedex, which may replace it. Remove this line to keep it.\n";
constexpr std::size_t kMaxRecipeBytes = std::size_t{1} << 20;

void require(bool holds, const Channel& channel, std::string_view rule) {
  if (!holds) throw DataError(fmt::format("channel '{}': {}", channel.name, rule));
}

bool within(double value, double low, double high) { return value >= low && value <= high; }

void check_axis(const Channel& channel, const Axis& axis) {
  require(within(axis.bins, 1, 1024), channel, "bins must be from 1 to 1024");
  require(within(axis.level, 0, 5), channel, "level must be from 0 to 5");
  if (axis.range) {
    const auto [low, high] = *axis.range;
    require(low < high && low >= -100 && high <= 100, channel,
            "a range must rise, within -100 to 100");
  }
  const FeatureTraits& feature = traits(axis);
  require(feature.only_on.value_or(channel.surface) == channel.surface, channel,
          fmt::format("{} needs surface = \"{}\"", feature.name,
                      channel.surface == SurfaceKind::kVisible ? "triangles" : "visible"));
  require(feature.kind != FeatureTraits::kPosition || !axis.range ||
              (*axis.range)[0] == -(*axis.range)[1],
          channel, "the range of a position must be from -x to x");
  require(axis.bandwidth.empty() || std::ssize(axis.bandwidth) == traits(axis).components(),
          channel, "a scalar takes one bandwidth, and a direction or a position one or three");
  if (is_per_mesh(axis)) {
    return require(channel.surface == SurfaceKind::kTriangles, channel,
                   "a bandwidth of each mesh's own needs surface = \"triangles\"");
  }
  for (const double bandwidth : axis.bandwidth) {
    require(within(bandwidth, 1e-4, 100), channel, "a bandwidth must be from 0.0001 to 100");
  }
}

// Names end up in file names and in comma-separated options.
bool is_plain_name(const std::string& name) {
  return within(static_cast<double>(name.size()), 1, 32) &&
         ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
             std::string::npos;
}

void check_shapemes(const Channel& channel, const std::optional<ShapeContexts>& contexts) {
  require(contexts.has_value(), channel, "shapemes need a [contexts] table");
  require(channel.axes.empty() && channel.surface == SurfaceKind::kTriangles, channel,
          "shapemes take no axes and no surface");
  require(within(channel.shapemes, 2, 1024), channel, "shapemes must be from 2 to 1024");
  const std::size_t bins = shapeme_bins_of(*contexts).count();
  require(channel.shapemes * bins <= kMaxRecipeBytes / 2, channel,
          fmt::format("shapemes times the contexts' bins is over {}", kMaxRecipeBytes / 2));
  const auto fits = [&](const std::string& text) { return shapeme_of(text).size() == bins; };
  require(channel.codebook.empty() || (std::ssize(channel.codebook) == channel.shapemes &&
                                       std::ranges::all_of(channel.codebook, fits)),
          channel,
          fmt::format("its codebook is not {} shapemes of {} bins; remove it, and `shapedex "
                      "calibrate` fits one",
                      channel.shapemes, bins));
}

void check_contexts(const Recipe& recipe) {
  if (const auto limit = broken_limit(*recipe.contexts)) throw DataError("contexts: " + *limit);
  for (const Channel& channel : recipe.channels) {
    require(channel.name != kContextsName && channel.name != kRepresentativesName, channel,
            "the shape contexts go by this name");
  }
  if (std::ranges::count_if(recipe.channels, &Channel::shapemes) > 1)
    throw DataError("a recipe has at most one channel of shapemes");
}

}  // namespace

std::size_t target_count(const Axis& axis) {
  const auto bins = static_cast<std::size_t>(axis.bins);
  if (traits(axis).kind == FeatureTraits::kScalar) return bins;
  if (traits(axis).kind == FeatureTraits::kPosition) return bins * bins * bins;
  return axis.directions == Directions::kCube ? kernels::kCubeDirections
                                              : kernels::direction_count(axis.level);
}

std::size_t Channel::bins() const {
  if (shapemes > 0) return shapemes;
  std::size_t product = 1;
  for (const Axis& axis : axes) {
    product *= target_count(axis);
    product = std::min<std::size_t>(product, UINT32_MAX);
  }
  return product;
}

void check_limits(const Recipe& recipe) {
  constexpr std::size_t kMaxChannels = 32;
  if ((recipe.channels.empty() && !recipe.contexts) || recipe.channels.size() > kMaxChannels) {
    throw DataError(fmt::format("a recipe needs from 1 to {} channels", kMaxChannels));
  }
  if (recipe.contexts) check_contexts(recipe);
  std::set<std::string> names;
  for (const Channel& channel : recipe.channels) {
    require(is_plain_name(channel.name), channel, "a name is 1 to 32 letters, digits, '_' or '-'");
    require(names.insert(ascii_lower(channel.name)).second, channel,
            "another channel has this name");
    require(within(channel.weight, 1e-6, 1e6), channel, "weight must be from 0.000001 to 1000000");
    if (channel.shapemes != 0 || !channel.codebook.empty()) {
      check_shapemes(channel, recipe.contexts);
      continue;
    }
    require(!channel.axes.empty(), channel, "it has no axes");
    std::set<Feature> features;
    std::size_t components = 0;
    for (const Axis& axis : channel.axes) {
      require(features.insert(axis.feature).second, channel, "a feature occurs twice");
      check_axis(channel, axis);
      components += traits(axis).components();
    }
    require(components <= kernels::kMaxComponents, channel,
            fmt::format("its features have over {} components", kernels::kMaxComponents));
    require(channel.bins() <= kernels::kMaxBins, channel,
            fmt::format("{} bins is over the limit of {}", channel.bins(), kernels::kMaxBins));
  }
}

std::string difference(const Recipe& a, const Recipe& b) {
  const auto [in_a, in_b] =
      std::mismatch(a.channels.begin(), a.channels.end(), b.channels.begin(), b.channels.end());
  const std::string part = a.channels == b.channels
                               ? "their shape contexts"
                               : "channel " + (in_a != a.channels.end() ? in_a : in_b)->name;
  return fmt::format("'{}' and '{}' differ in {}; `shapedex info` shows an index's recipe", a.name,
                     b.name, part);
}

std::vector<std::string> Recipe::preset_names() {
  std::vector<std::string> names;
  for (const Preset& preset : kPresets) names.emplace_back(preset.name);
  return names;
}

Recipe Recipe::preset(std::string_view name) {
  for (const Preset& preset : kPresets) {
    if (preset.name == name) return parse(preset.toml, std::string(name));
  }
  throw UsageError(fmt::format("no preset is called '{}'; choose from: {}", name,
                               fmt::join(preset_names(), ", ")));
}

Recipe Recipe::standard() { return preset("default"); }

Recipe Recipe::read(const fs::path& file) {
  return parse(read_file(file, kMaxRecipeBytes), file.string());
}

void Recipe::check_destination(const fs::path& file) {
  require_folder_of(file);
  if (holds_something(file) &&
      !(fs::is_regular_file(file) && fs::file_size(file) <= kMaxRecipeBytes &&
        read_file(file).starts_with(kMark))) {
    refuse_to_overwrite(file, "a recipe that shapedex wrote");
  }
}

void Recipe::write(const fs::path& file) const {
  check_destination(file);
  OutputFile out(file);
  out.write(kMark);
  out.write(toml());
  out.commit();
}

}  // namespace shapedex
