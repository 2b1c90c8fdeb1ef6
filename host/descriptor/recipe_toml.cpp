// A recipe as TOML, both ways.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "host/descriptor/context_settings.h"
#include "host/descriptor/features.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/scott.h"
#include "shapedex/error.h"
#include "shapedex/recipe.h"

namespace shapedex {
namespace {

// Rises when the same recipe would give another descriptor.
constexpr int kAlgorithm = 1;

[[noreturn]] void fail(const toml::node& node, std::string_view cause) {
  throw DataError(fmt::format("line {}: {}", node.source().begin.line, cause));
}

const toml::table& table_of(const toml::node& node, std::initializer_list<std::string_view> keys) {
  if (!node.is_table()) fail(node, "expected a table");
  for (const auto& [key, value] : *node.as_table()) {
    if (std::find(keys.begin(), keys.end(), key.str()) == keys.end()) {
      fail(value,
           fmt::format("unknown key '{}'; expected one of: {}", key.str(), fmt::join(keys, ", ")));
    }
  }
  return *node.as_table();
}

template <class T>
T value_of(const toml::node& node) {
  const std::optional<T> value =
      node.is_boolean() != std::is_same_v<T, bool> ? std::nullopt : node.value<T>();
  if (value) return *value;
  fail(node, std::is_same_v<T, std::string> ? "expected text in quotes"
             : std::is_same_v<T, bool>      ? "expected true or false"
             : std::is_integral_v<T>        ? "expected a whole number"
                                            : "expected a number");
}

template <class T>
T value_or(const toml::table& table, std::string_view key, T fallback) {
  return table.contains(key) ? value_of<T>(*table.get(key)) : fallback;
}

const toml::node& required(const toml::table& table, std::string_view key) {
  if (!table.contains(key)) fail(table, fmt::format("'{}' is missing", key));
  return *table.get(key);
}

const toml::array& array_of(const toml::node& node) {
  if (!node.is_array()) fail(node, "expected a list");
  return *node.as_array();
}

// Whether a key, which may hold either word and defaults to the first, holds the second.
bool is_second(const toml::table& table, std::string_view key, const char* first,
               const char* second) {
  const auto word = value_or<std::string>(table, key, first);
  if (word != first && word != second)
    fail(*table.get(key), fmt::format(R"({} must be "{}" or "{}")", key, first, second));
  return word == second;
}

using Weights = std::optional<ShapeContexts::Weights>;

template <class T>
void read(const toml::table& table, std::string_view key, T& value) {
  value = value_or(table, key, value);
}

template <class Choice>
void read(const toml::table& table, std::string_view key, Choice& value,
          std::span<const std::string_view> words) {
  if (!table.contains(key)) return;
  const auto word = std::ranges::find(words, value_of<std::string>(*table.get(key)));
  if (word == words.end())
    fail(*table.get(key), fmt::format("{} must be one of: {}", key, fmt::join(words, ", ")));
  value = static_cast<Choice>(word - words.begin());
}

template <class T, std::size_t kCount>
void read(const toml::table& table, std::string_view key, std::array<T, kCount>& values) {
  if (!table.contains(key)) return;
  const toml::array* list = table.get(key)->as_array();
  if (list == nullptr || list->size() != kCount)
    fail(*table.get(key), fmt::format("{} takes a list of {} numbers", key, kCount));
  for (std::size_t i = 0; i < kCount; ++i) values[i] = value_of<T>((*list)[i]);
}

void read(const toml::table& table, std::string_view key, Weights& weights) {
  if (!table.contains(key)) return;
  weights.reset();
  if (table[key] != "auto") read(table, key, weights.emplace());
}

std::string text_of(const Weights& weights) {
  return weights ? fmt::format("[{}]", fmt::join(*weights, ", ")) : R"("auto")";
}

ShapeContexts contexts_of(const toml::node& node) {
  const toml::table& table =
      table_of(node, {"samples", "seed", "shells", "log_base", "reach", "sectors", "frame", "alpha",
                      "beta", "gamma", "matching", "outlier_cost", "softness", "representatives",
                      "weight", "with_channels"});
  ShapeContexts c;
  read(table, "samples", c.samples);
  read(table, "seed", c.seed);
  read(table, "shells", c.shells);
  read(table, "log_base", c.log_base);
  read(table, "reach", c.reach);
  read(table, "sectors", c.sectors);
  read(table, "frame", c.frame, kFrameNames);
  read(table, "alpha", c.alpha);
  read(table, "beta", c.beta);
  read(table, "gamma", c.gamma);
  read(table, "matching", c.matching, kMatchingNames);
  read(table, "outlier_cost", c.outlier_cost);
  read(table, "softness", c.softness);
  read(table, "representatives", c.representatives);
  read(table, "weight", c.weight);
  read(table, "with_channels", c.with_channels);
  return c;
}

// With every key, so that an index does not depend on a release's defaults.
std::string contexts_text(const ShapeContexts& c) {
  return fmt::format(
      "\n[contexts]\nsamples = {}\nseed = {}\nshells = {}\nlog_base = {}\nreach = {}\n"
      "sectors = [{}]\nframe = \"{}\"\nalpha = {}\nbeta = {}\ngamma = {}\nmatching = \"{}\"\n"
      "outlier_cost = {}\nsoftness = {}\nrepresentatives = {}\nweight = {}\nwith_channels = {}\n",
      c.samples, c.seed, c.shells, c.log_base, c.reach, fmt::join(c.sectors, ", "),
      kFrameNames.at(static_cast<std::size_t>(c.frame)), text_of(c.alpha), text_of(c.beta),
      text_of(c.gamma), kMatchingNames.at(static_cast<std::size_t>(c.matching)), c.outlier_cost,
      c.softness, c.representatives, c.weight, c.with_channels);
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
  table_of(document, {"name", "algorithm", "views", "contexts", "channel"});
  if (const int algorithm = value_or(document, "algorithm", kAlgorithm); algorithm != kAlgorithm) {
    fail(*document.get("algorithm"),
         fmt::format("this shapedex has algorithm {}, not {}", kAlgorithm, algorithm));
  }
  Recipe recipe{value_or<std::string>(document, "name", "custom"), {}};
  read(document, "views", recipe.views);
  if (const toml::node* contexts = document.get("contexts"))
    recipe.contexts = contexts_of(*contexts);
  const toml::array none;
  const bool has_channels = document.contains("channel") || !recipe.contexts;
  for (const toml::node& node : has_channels ? array_of(required(document, "channel")) : none) {
    const auto& table = table_of(node, {"name", "weight", "surface", "square_root", "axes",
                                        "shapemes", "codebook", "values", "projection"});
    Channel channel{
        value_of<std::string>(required(table, "name")), value_or(table, "weight", 1.0), {}};
    if (is_second(table, "surface", "triangles", "visible"))
      channel.surface = SurfaceKind::kVisible;
    channel.square_root = value_or(table, "square_root", false);
    channel.shapemes = value_or(table, "shapemes", 0);
    channel.codebook = lines_of(table, "codebook");
    channel.values = value_or(table, "values", 0);
    channel.projection = lines_of(table, "projection");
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
  if (views) text += "views = true\n";
  if (contexts) text += contexts_text(*contexts);
  for (const Channel& channel : channels) {
    text += fmt::format("\n[[channel]]\nname = {}\nweight = {}\n", quoted(channel.name),
                        channel.weight);
    if (channel.surface == SurfaceKind::kVisible) text += "surface = \"visible\"\n";
    if (channel.square_root) text += "square_root = true\n";
    if (channel.shapemes > 0) text += fmt::format("shapemes = {}\n", channel.shapemes);
    text += lines_text("codebook", channel.codebook);
    if (channel.values > 0) text += fmt::format("values = {}\n", channel.values);
    if (channel.axes.empty()) continue;
    text += "axes = [\n";
    for (const Axis& axis : channel.axes) text += fmt::format("  {{ {} }},\n", axis_text(axis));
    text += "]\n" + lines_text("projection", channel.projection);
  }
  return text;
}

}  // namespace shapedex
