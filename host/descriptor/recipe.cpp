#include "shapedex/recipe.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/descriptor/features.h"
#include "host/descriptor/limits.h"
#include "host/io/marked_file.h"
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

constexpr MarkPlace kMark{"# ", ""};

// An index may hold what was once the default under that name.
std::string label_of(const Recipe& recipe) {
  for (const Preset& preset : kPresets) {
    if (preset.name != recipe.name && Recipe::preset(preset.name) == recipe)
      return fmt::format("'{}' (the same as the preset '{}')", recipe.name, preset.name);
  }
  return fmt::format("'{}'", recipe.name);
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
  std::size_t product = std::max(shapemes, 1);
  for (const Axis& axis : axes) {
    product *= target_count(axis);
    product = std::min<std::size_t>(product, UINT32_MAX);
  }
  return product;
}

std::string difference(const Recipe& a, const Recipe& b) {
  if (a.compares_with(b)) return "only one of them has views";
  const auto [in_a, in_b] =
      std::mismatch(a.channels.begin(), a.channels.end(), b.channels.begin(), b.channels.end());
  const std::string part = a.channels == b.channels
                               ? "their shape contexts"
                               : "channel " + (in_a != a.channels.end() ? in_a : in_b)->name;
  return fmt::format("{} and {} differ in {}; `shapedex info` shows an index's recipe", label_of(a),
                     label_of(b), part);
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

void Recipe::check_destination(const fs::path& file) { MarkedFile::check(file, kMark, "a recipe"); }

void Recipe::write(const fs::path& file) const {
  check_destination(file);
  MarkedFile out(file, kMark);
  out.write(toml());
  out.commit();
}

}  // namespace shapedex
