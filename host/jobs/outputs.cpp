#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "host/jobs/step_reader.h"

namespace shapedex::jobs {
namespace {

using commands::Option;

// "d.npy" becomes "d-R_T-l1.npy".
fs::path with_settings(const fs::path& name, const Settings& settings) {
  if (settings.empty()) return name;
  std::string suffix = label_of(settings);
  for (char& c : suffix) {
    const bool is_plain =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' || c == '=';
    c = is_plain ? c : c == ' ' ? '-' : '_';
  }
  return name.parent_path() /
         (name.stem().string() + '-' + suffix.substr(0, 150) + name.extension().string());
}

}  // namespace

Outputs::Outputs(const Plan& plan, Paths& paths)
    : folder_(plan.output),
      paths_(&paths),
      owners_{{plan.manifest().lexically_normal(), "the manifest"}} {}

fs::path Outputs::at(const Node& place, const fs::path& name, const Settings& settings) {
  const fs::path inside = with_settings(name, settings).lexically_normal();
  const std::string first = inside.empty() ? "." : inside.begin()->string();
  if (inside.is_absolute() || first == ".." || first == "." || first.starts_with(".shapedex"))
    place.fail(fmt::format("'{}' must be a name inside the job's output folder", name.string()));
  fs::path path = folder_ / (inside.has_filename() ? inside : inside.parent_path());
  const auto [owner, is_new] = owners_.emplace(path.lexically_normal(), "that of " + place.where);
  if (!is_new) place.fail(fmt::format("the output {} is also {}", path.string(), owner->second));
  // What lies inside a folder sorts right after it.
  const auto refuse_nesting = [&](const auto& outer, const auto& inner) {
    const fs::path& folder = outer.first;
    const fs::path& file = inner.first;
    if (std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end())
      place.fail(fmt::format("the output {} lies in another, {}", file.string(), folder.string()));
  };
  if (owner != owners_.begin()) refuse_nesting(*std::prev(owner), *owner);
  if (std::next(owner) != owners_.end()) refuse_nesting(*owner, *std::next(owner));
  paths_->add_pending(path);
  return path;
}

fs::path Outputs::of(const Node& table, const std::string& fallback, const Settings& settings) {
  const Node* output = table.find("output");
  return at(output != nullptr ? *output : table, table.text_or("output", fallback), settings);
}

void Outputs::assign(const Step& step, Task& task) {
  if (step.is_report()) {
    task.destinations["output"] = {""};  // The job writes the whole report itself.
    return;
  }
  const Node& table = task.table;
  const Settings settings = step.is_sweep ? Settings() : task.settings;
  if (step.options.find("output") == nullptr) {
    // An option that rules out a format prints plain text.
    const auto plain = task.resolved.find(step.options.find("format")->excludes);
    const bool is_plain = plain != task.resolved.end() && plain->second[0] == "true";
    const std::string format = table.text_or("format", is_plain ? "table" : "csv");
    task.printed = of(table, table.key + (format == "table" ? ".txt" : '.' + format), settings);
    task.outputs.push_back(task.printed);
    if (table.find("format") == nullptr && !is_plain)
      task.destinations["format"] = {task.printed.extension() == ".json" ? "json" : "csv"};
  }
  for (const Option& option : step.options) {
    const Node* node = table.find(option.name);
    if (option.role != Option::kOutput || (node == nullptr && !option.is_required)) continue;
    task.outputs.push_back(node != nullptr
                               ? at(*node, node->joined(), settings)
                               : of(table, table.key + step.type->output_ending, settings));
    task.destinations[option.name] = {task.outputs.back()};
  }
}

}  // namespace shapedex::jobs
