#include "host/labels/labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <unordered_map>

#include "host/io/about_file.h"
#include "host/io/text.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::uint32_t kNone = UINT32_MAX;

// Calls `visit(form, closeness)` for each way to write a name: whole, from each of its slashes on,
// those without the ending, and m812 as 812.
template <class Visit>
void visit_short_forms(std::string_view name, const Visit& visit) {
  for (std::size_t start = 0;; start = name.find('/', start) + 1) {
    const std::string_view tail = name.substr(start);
    visit(tail, start == 0 ? 4 : 3);
    const std::string_view stem = tail.substr(0, tail.rfind('.'));
    visit(stem, 2);
    if (stem.starts_with('m') && stem.find_first_not_of("0123456789", 1) == std::string_view::npos)
      visit(stem.substr(1), 1);
    if (name.find('/', start) == std::string_view::npos) return;
  }
}

// The models that a label fits best.
struct Candidates {
  int closeness = 0;
  std::uint32_t model = kNone;
  std::uint32_t tied_model = kNone;

  void offer(std::uint32_t other, int other_closeness) {
    if (other_closeness > closeness) *this = {other_closeness, other, kNone};
    if (other_closeness == closeness && other != model) tied_model = other;
  }
};

std::vector<Candidates> candidates_of(const std::vector<std::string>& keys,
                                      std::span<const std::string> names) {
  std::unordered_map<std::string_view, std::size_t> labels_by_key;
  for (std::size_t label = 0; label < keys.size(); ++label)
    labels_by_key.emplace(keys[label], label);
  std::vector<Candidates> candidates(keys.size());
  std::unordered_map<std::string_view, Candidates> models_by_name;
  for (std::uint32_t model = 0; model < names.size(); ++model) {
    models_by_name[names[model]].offer(model, 1);
    visit_short_forms(names[model], [&](std::string_view form, int closeness) {
      if (const auto label = labels_by_key.find(form); label != labels_by_key.end())
        candidates[label->second].offer(model, closeness);
    });
  }
  // Failing that, the name may be the short one, as in the list beside someone else's matrix.
  for (std::size_t label = 0; label < keys.size(); ++label) {
    if (candidates[label].model != kNone) continue;
    visit_short_forms(keys[label], [&](std::string_view form, int closeness) {
      const auto found = models_by_name.find(form);
      if (found == models_by_name.end()) return;
      candidates[label].offer(found->second.model, closeness);
      if (found->second.tied_model != kNone)
        candidates[label].offer(found->second.tied_model, closeness);
    });
  }
  return candidates;
}

// A name's class is the first group of `pattern` or, without one, the first folder below its root.
LabelledModels labelled_by_name(std::span<const std::string> names, const std::string& pattern) {
  std::regex expression;
  try {
    expression.assign(pattern.empty() ? "^[^/]*/([^/]*)/" : pattern);
  } catch (const std::regex_error& error) {
    throw UsageError(
        fmt::format("the label pattern is not a regular expression: {}", error.what()));
  }
  const std::size_t group = std::min<std::size_t>(expression.mark_count(), 1);
  ClassNumbers number_of;
  LabelledModels found;
  for (const std::string& name : names) {
    std::smatch match;
    found.models.push_back(found.models.size());
    found.classes.push_back(std::regex_search(name, match, expression) ? number_of(match.str(group))
                                                                       : kNoClass);
  }
  found.class_names = number_of.names();
  return found;
}

}  // namespace

Labels read_labels(const fs::path& file) {
  constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 30;
  const std::string ending = ascii_lower(file.extension().string());
  if (ending != ".cla" && ending != ".csv" && ending != ".tsv" && ending != ".txt") {
    throw UsageError(file.string() + ": a label file's name must end in .cla, .csv, .tsv or .txt");
  }
  return about_file(file, [&] {
    std::string text = read_file(file, kMaxBytes);
    decode_marked_utf16(text);
    if (text.find('\0') != std::string::npos)
      throw DataError("it is not text; save it as CSV in UTF-8");
    Labels labels = ending == ".cla" ? parse_cla(text) : parse_label_table(text);
    if (labels.models.empty()) throw DataError("it holds no labels");
    labels.source = file.string();
    return labels;
  });
}

std::vector<std::uint32_t> models_of(const Labels& labels, std::span<const std::string> names) {
  const auto fail = [&](const std::string& cause) {
    throw DataError(labels.source + ": " + cause);
  };
  std::vector<std::string> keys = labels.models;
  for (std::string& key : keys) {
    std::replace(key.begin(), key.end(), '\\', '/');
    if (key.starts_with("./")) key.erase(0, 2);
  }
  std::vector<std::string_view> sorted(keys.begin(), keys.end());
  std::sort(sorted.begin(), sorted.end());
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end()) {
    fail(fmt::format(
        "'{}' is labelled twice (without a header, models come first and classes second)", *twice));
  }

  const std::vector<Candidates> candidates = candidates_of(keys, names);
  const auto is_unmatched = [](const Candidates& found) { return found.model == kNone; };
  if (const auto unmatched = std::find_if(candidates.begin(), candidates.end(), is_unmatched);
      unmatched != candidates.end()) {
    const auto count = std::count_if(unmatched, candidates.end(), is_unmatched);
    const bool may_be_header = count == 1 && unmatched == candidates.begin();
    fail(fmt::format(
        "the label '{}' has no model ({} of {} labels have none){}",
        labels.models[unmatched - candidates.begin()], count, keys.size(),
        may_be_header ? "; if that is a header, title the columns 'name' and 'class'" : ""));
  }
  std::vector<std::uint32_t> models;
  std::vector<bool> is_labelled(names.size());
  for (const auto& [closeness, model, tied_model] : candidates) {
    if (tied_model != kNone)
      fail(fmt::format("'{}' could be {} or {}", labels.models[models.size()], names[model],
                       names[tied_model]));
    if (is_labelled[model]) fail(fmt::format("{} is labelled twice", names[model]));
    is_labelled[model] = true;
    models.push_back(model);
  }
  return models;
}

LabelledModels labelled_models(std::span<const std::string> names, const LabelSource& source) {
  if (source.file.empty()) return labelled_by_name(names, source.pattern);
  if (!source.pattern.empty()) throw UsageError("give a label file or a label pattern, not both");
  Labels labels = read_labels(source.file);
  return {models_of(labels, names), std::move(labels.classes), std::move(labels.class_names)};
}

}  // namespace shapedex
