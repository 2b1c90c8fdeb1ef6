#include "host/descriptor/contexts_toml.h"

#include "host/descriptor/context_settings.h"

namespace shapedex {
namespace {

using namespace toml_values;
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

}  // namespace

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

}  // namespace shapedex
