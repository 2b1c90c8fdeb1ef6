// A recipe as TOML, both ways.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "host/descriptor/contexts_toml.h"
#include "host/descriptor/features.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/scott.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using namespace toml_values;

// Rises when the same recipe would give another descriptor.
constexpr int kAlgorithm = 1;

// Whether a key, which may hold either word and defaults to the first, holds the second.
bool is_second(const toml::table& table, std::string_view key, const char* first,
               const char* second) {
  const auto word = value_or<std::string>(table, key, first);
  if (word != first && word != second)
    fail(*table.get(key), fmt::format(R"({} must be "{}" or "{}")", key, first, second));
  return word == second;
}

Feature feature_of(const toml::node& node) {
  const auto name = value_of<std::string>(node);
  std::vector<std::string_view> names;
  for (const FeatureTraits& feature : kFeatures) {
    if (feature.name == name) return static_cast<Feature>(names.size());
    names.push_back(feature.name);
  }
  fail(node,
       fmt::format("unknown feature '{}'; expected one of: {}", name, fmt::join(names, ", ")));
}

Axis axis_of(const toml::node& node) {
  const auto& table =
      table_of(node, {"feature", "bins", "level", "directions", "range", "bandwidth"});
  Axis axis;
  axis.feature = feature_of(required(table, "feature"));
  if (traits(axis).kind != FeatureTraits::kDirection) {
    axis.bins =
        value_or(table_of(node, {"feature", "bins", "range", "bandwidth"}), "bins", axis.bins);
    axis.range = traits(axis).range;
  } else if (is_second(table, "directions", "octahedron", "cube")) {
    table_of(node, {"feature", "directions", "bandwidth"});
    axis.directions = Directions::kCube;
  } else {
    table_of(node, {"feature", "level", "directions", "bandwidth"});
    axis.level = value_or(table, "level", axis.level);
  }
  if (const toml::node* range = table.get("range")) {
    const toml::array& ends = array_of(*range);
    if (ends.size() != 2) fail(*range, "a range is two numbers");
    axis.range = {value_of<double>(ends[0]), value_of<double>(ends[1])};
  }
  if (const toml::node* bandwidth = table.get("bandwidth")) {
    if (table["bandwidth"] == "per-mesh") {
      axis.bandwidth.assign(traits(axis).components(), 0);
      return axis;
    }
    if (bandwidth->is_array()) {
      for (const toml::node& one : array_of(*bandwidth))
        axis.bandwidth.push_back(value_of<double>(one));
    } else {
      axis.bandwidth.assign(traits(axis).components(), value_of<double>(*bandwidth));
    }
    if (is_per_mesh(axis)) fail(*bandwidth, R"(a bandwidth must be above 0, or "per-mesh")");
  }
  return axis;
}

std::vector<std::string> lines_of(const toml::table& table, std::string_view key) {
  std::vector<std::string> lines;
  if (!table.contains(key)) return lines;
  for (const toml::node& line : array_of(*table.get(key)))
    lines.push_back(value_of<std::string>(line));
  return lines;
}

std::string lines_text(std::string_view key, const std::vector<std::string>& lines) {
  return lines.empty() ? ""
                       : fmt::format("{} = [\n  \"{}\",\n]\n", key, fmt::join(lines, "\",\n  \""));
}

Recipe recipe_of(const toml::table& document) {
  table_of(document, {"name", "algorithm", "contexts", "channel"});
  if (const int algorithm = value_or(document, "algorithm", kAlgorithm); algorithm != kAlgorithm) {
    fail(*document.get("algorithm"),
         fmt::format("this shapedex has algorithm {}, not {}", kAlgorithm, algorithm));
  }
  Recipe recipe{value_or<std::string>(document, "name", "custom"), {}};
  if (const toml::node* contexts = document.get("contexts"))
    recipe.contexts = contexts_of(*contexts);
  const toml::array none;
  const bool has_channels = document.contains("channel") || !recipe.contexts;
  for (const toml::node& node : has_channels ? array_of(required(document, "channel")) : none) {
    const auto& table = table_of(
        node, {"name", "weight", "surface", "square_root", "axes", "shapemes", "codebook"});
    Channel channel{
        value_of<std::string>(required(table, "name")), value_or(table, "weight", 1.0), {}};
    if (is_second(table, "surface", "triangles", "visible"))
      channel.surface = SurfaceKind::kVisible;
    channel.square_root = value_or(table, "square_root", false);
    channel.shapemes = value_or(table, "shapemes", 0);
    channel.codebook = lines_of(table, "codebook");
    const bool has_axes = table.contains("axes") || !table.contains("shapemes");
    for (const toml::node& axis : has_axes ? array_of(required(table, "axes")) : none)
      channel.axes.push_back(axis_of(axis));
    recipe.channels.push_back(std::move(channel));
  }
  check_limits(recipe);
  return recipe;
}

std::string quoted(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

// By hand, since toml++ prints 0.142 as 0.14199999999999999.
std::string axis_text(const Axis& axis) {
  const bool is_direction = traits(axis).kind == FeatureTraits::kDirection;
  std::string text = fmt::format("feature = \"{}\", ", traits(axis).name);
  if (!is_direction) text += fmt::format("bins = {}", axis.bins);
  if (is_direction) {
    text += axis.directions == Directions::kCube ? R"(directions = "cube")"
                                                 : fmt::format("level = {}", axis.level);
  }
  if (axis.range && !is_direction)
    text += fmt::format(", range = [{}]", fmt::join(*axis.range, ", "));
  if (is_per_mesh(axis)) return text + R"(, bandwidth = "per-mesh")";
  if (axis.bandwidth.size() == 1) text += fmt::format(", bandwidth = {}", axis.bandwidth[0]);
  if (axis.bandwidth.size() > 1)
    text += fmt::format(", bandwidth = [{}]", fmt::join(axis.bandwidth, ", "));
  return text;
}

}  // namespace

Recipe Recipe::parse(std::string_view toml, const std::string& source) {
  try {
    return recipe_of(toml::parse(toml));
  } catch (const toml::parse_error& error) {
    throw DataError(
        fmt::format("{}: line {}: {}", source, error.source().begin.line, error.description()));
  } catch (const DataError& error) {
    throw DataError(fmt::format("{}: {}", source, error.what()));
  }
}

std::string Recipe::toml() const {
  std::string text = fmt::format("name = {}\nalgorithm = {}\n", quoted(name), kAlgorithm);
  if (contexts) text += contexts_text(*contexts);
  for (const Channel& channel : channels) {
    text += fmt::format("\n[[channel]]\nname = {}\nweight = {}\n", quoted(channel.name),
                        channel.weight);
    if (channel.surface == SurfaceKind::kVisible) text += "surface = \"visible\"\n";
    if (channel.square_root) text += "square_root = true\n";
    if (channel.shapemes > 0) text += fmt::format("shapemes = {}\n", channel.shapemes);
    text += lines_text("codebook", channel.codebook);
    if (channel.axes.empty()) continue;
    text += "axes = [\n";
    for (const Axis& axis : channel.axes) text += fmt::format("  {{ {} }},\n", axis_text(axis));
    text += "]\n";
  }
  return text;
}

}  // namespace shapedex
