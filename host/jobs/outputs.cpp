#include "host/jobs/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "host/search/matrix_format.h"

namespace shapedex::jobs {
namespace {

using commands::Command;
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
  paths_->promise(path);
  return path;
}

fs::path Outputs::of(const Node& table, const std::string& fallback, const Settings& settings) {
  const Node* output = table.find("output");
  return at(output != nullptr ? *output : table, table.text_or("output", fallback), settings);
}

void Outputs::assign(const Step& step, const Node& table, Task& task) {
  const Command& command = *step.command;
  const Settings settings = step.gathers() ? Settings() : task.settings;
  if (command.name == "report") return;
  if (option_named(command, "output") == nullptr) {
    const std::string format =
        table.text_or("format", task.arguments.copies.redundant ? "table" : "csv");
    task.printed = of(table, table.key + (format == "table" ? ".txt" : '.' + format), settings);
    task.outputs.push_back(task.printed);
    if (table.find("format") == nullptr)
      task.arguments.format =
          task.printed.extension() == ".json" ? commands::Format::kJson : commands::Format::kCsv;
  }
  for (const Option& option : command.options) {
    const Node* node = table.find(option.name);
    if (option.role != Option::kOutput || (node == nullptr && !option.is_required)) continue;
    const fs::path path =
        node != nullptr ? at(*node, node->joined(), settings)
                        : of(table, table.key + (command.name == "matrix" ? ".npy" : ""), settings);
    option.set(task.arguments, path);
    task.outputs.push_back(path);
    if (command.name != "matrix") continue;
    task.outputs.insert(task.outputs.end(), {row_names_path(path), column_names_path(path)});
    if (table.find("against") != nullptr) task.outputs.push_back(selves_path(path));
  }
}

}  // namespace shapedex::jobs
