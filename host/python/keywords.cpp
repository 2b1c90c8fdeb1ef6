#include "host/python/keywords.h"

#include "shapedex/error.h"

namespace shapedex::python {

bool Keywords::read(const char* name, bool& value) {
  const nb::object given = take(name);
  if (given.is_none()) return false;
  // The string "False" is true, and `prune` deletes.
  if (nb::isinstance<nb::str>(given)) refuse(name, given, "True or False");
  value = static_cast<bool>(nb::bool_(given));
  return true;
}

bool Keywords::read(const char* name, std::vector<std::string>& value) {
  const nb::object given = take(name);
  if (given.is_none()) return false;
  const nb::object list = nb::isinstance<nb::str>(given) ? nb::make_tuple(given) : given;
  if (!nb::try_cast(list, value)) refuse(name, given, "a string or a list of strings");
  return true;
}

void Keywords::finish() const {
  for (const auto [name, value] : left_)
    nb::raise_type_error("unexpected keyword argument '%s'", nb::str(name).c_str());
}

void Keywords::refuse(const char* name, nb::handle given, const char* expected) {
  const std::string message =
      std::string(name) + " must be " + expected + ", not " + nb::repr(given).c_str();
  const bool is_out_of_range =
      expected == std::string_view(kCount) && PyIndex_Check(given.ptr()) != 0;
  if (is_out_of_range) throw UsageError(message);
  throw nb::type_error(message.c_str());
}

void Keywords::refuse_word(const char* name, const std::string& word, const std::string& known) {
  throw UsageError(std::string(name) + " must be one of " + known + ", not '" + word + "'");
}

void read_matching(Keywords& keywords, std::optional<Matching>& matching) {
  keywords.choose<Matching>("matching", matching,
                            {{"hard", Matching::kHard},
                             {"soft", Matching::kSoft},
                             {"representative", Matching::kRepresentative}});
}

void read_unit(Keywords& keywords, double& metres) {
  keywords.choose<double>("assume_unit", metres,
                          {{"mm", 0.001}, {"cm", 0.01}, {"m", 1}, {"in", 0.0254}, {"ft", 0.3048}});
}

Metric read_metric(Keywords& keywords) {
  Metric metric;
  keywords.read("channels", metric.channels);
  keywords.choose<bool>("metric", metric.invariant, {{"inv-l1", true}, {"l1", false}});
  keywords.read("distinguish_mirrors", metric.distinguish_mirrors);
  keywords.read("size_weight", metric.size_weight, kNumber);
  read_unit(keywords, metric.assumed_metres_per_unit);
  keywords.read("rerank", metric.rerank);
  read_matching(keywords, metric.matching);
  Shortlist shortlist;
  const bool has_count = keywords.read("shortlist", shortlist.models, kCount);
  const bool has_share = keywords.read("shortlist_share", shortlist.share, kNumber);
  if (keywords.read("shortlist_by", shortlist.by) || has_count || has_share)
    metric.shortlist = shortlist;
  return metric;
}

Search read_search(Keywords& keywords) {
  Search search;
  if (keywords.read("radius", search.radius, kNumber)) search.k = SIZE_MAX;
  keywords.read("k", search.k, kCount);
  keywords.read("approximate", search.approximate);
  search.metric = read_metric(keywords);
  return search;
}

LabelSource read_labels(Keywords& keywords, const char* file, const char* pattern) {
  LabelSource labels;
  const bool has_file = keywords.read(file, labels.file, "a path");
  if (keywords.read(pattern, labels.pattern, "a string") && has_file)
    throw UsageError(std::string("give ") + file + " or " + pattern + ", not both");
  return labels;
}

std::optional<Recipe> read_recipe(Keywords& keywords) {
  std::string preset;
  std::filesystem::path config;
  const bool has_preset = keywords.read("preset", preset, "a string");
  if (!keywords.read("config", config, "a path"))
    return has_preset ? std::optional(Recipe::preset(preset)) : std::nullopt;
  if (has_preset) throw UsageError("give preset or config, not both");
  return Recipe::read(config);
}

}  // namespace shapedex::python
