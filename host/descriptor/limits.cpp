#include "host/descriptor/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/descriptor/context_encoder.h"
#include "host/descriptor/context_settings.h"
#include "host/descriptor/features.h"
#include "host/descriptor/scott.h"
#include "host/io/text.h"
#include "kernels/fixed_point.h"
#include "kernels/grid.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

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

}  // namespace shapedex
