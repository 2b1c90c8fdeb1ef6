// Commands that make something from meshes or indexes.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "host/commands/commands.h"
#include "host/io/file.h"
#include "host/io/text.h"
#include "host/mesh/utf16.h"
#include "host/runtime/stopwatch.h"
#include "shapedex/error.h"

namespace shapedex::commands {
namespace {

void tell(const IndexSummary& summary, const fs::path& index, double seconds, Console& console) {
  std::string counts;
  for (const auto& [count, what] :
       {std::pair{summary.described, "described"},
        {summary.unchanged, "unchanged"},
        {summary.copies - std::min(summary.renamed, summary.copies), "with known contents"},
        {summary.renamed, "renamed"},
        {summary.skipped, "skipped"},
        {summary.missing, "missing"},
        {summary.pruned, "pruned"},
        {summary.other_files, "other files passed over"}}) {
    if (count > 0) counts += fmt::format(", {} {}", count, what);
  }
  console.say(fmt::format("{}: {} models{}", index.string(), summary.models, counts));
  const auto& [walk, read, parse, describe, commit] = summary.times;
  console.say(
      fmt::format("{:.2f} s, {} triangles/s; thread-seconds: walk {:.2f}, read {:.2f}, parse "
                  "{:.2f}, describe {:.2f}, commit {:.2f}",
                  seconds, abbreviated(static_cast<double>(summary.triangles) / seconds), walk,
                  read, parse, describe, commit));
  if (summary.missing > 0)
    console.say(
        "missing models stay in the index until --prune drops them; in an emptied folder, behind a "
        "broken link or on a drive that is not mounted, that takes --force too");
}

}  // namespace

std::vector<fs::path> listed_paths(const std::string& list) {
  std::vector<fs::path> paths;
  std::ifstream file(list == "-" ? "/dev/stdin" : list, std::ios::binary);
  if (!file || fs::is_directory(list)) throw FileError("cannot read the list " + list);
  std::string text(std::istreambuf_iterator<char>(file), {});
  decode_marked_utf16(text);
  if (text.find('\0') != std::string::npos) {
    std::istringstream exact(text);
    for (std::string path; std::getline(exact, path, '\0');) paths.emplace_back(path);
    return paths;
  }
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    std::string_view line = trimmed(take_line(rest));
    // As Windows' "Copy as path" and spreadsheets quote them.
    if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"'))
      line = line.substr(1, line.size() - 2);
    if (!line.empty()) paths.emplace_back(line);
  }
  return paths;
}

std::optional<Recipe> named_recipe(const Arguments& arguments) {
  if (arguments.recipe) return arguments.recipe;
  if (!arguments.config.empty()) return Recipe::read(arguments.config);
  if (!arguments.preset.empty()) return Recipe::preset(arguments.preset);
  return std::nullopt;
}

int run_index(Arguments& arguments, Console& console) {
  const Stopwatch watch;
  IndexRequest& request = arguments.index;
  request.paths = std::move(arguments.paths);
  if (!arguments.from_list.empty())
    std::ranges::move(listed_paths(arguments.from_list), std::back_inserter(request.paths));
  if (request.paths.empty()) throw UsageError("name some files or folders to index");
  request.recipe = named_recipe(arguments);
  request.missing = [&](std::string_view name) { console.say(fmt::format("missing {}", name)); };

  const IndexSummary s = update_index(arguments.output, request, arguments.options);
  tell(s, arguments.output, watch.seconds(), console);
  if (arguments.format != Format::kTable) {
    Table::print_record(console, arguments.format,
                        {"models", "described", "unchanged", "copies", "renamed", "skipped",
                         "missing", "pruned", "other_files", "triangles", "seconds"},
                        {s.models, s.described, s.unchanged, s.copies, s.renamed, s.skipped,
                         s.missing, s.pruned, s.other_files, s.triangles, watch.seconds()});
  }
  if (s.skipped > 0) return kSomeSkipped;
  if (s.models + s.pruned == 0 && request.shards == 1) throw DataError("no mesh files were found");
  return kDone;
}

int run_merge(Arguments& arguments, Console& console) {
  const std::uint64_t models = merge_indexes(arguments.paths, arguments.output, arguments.options);
  console.say(fmt::format("{}: {} models", arguments.output.string(), models));
  return kDone;
}

int run_export(Arguments& arguments, Console& console) {
  const Index index(arguments.target);
  index.export_to(arguments.output, arguments.options);
  console.say(fmt::format("{}: {} models", arguments.output.string(), index.size()));
  return kDone;
}

int run_calibrate(Arguments& arguments, Console& console) {
  if (!arguments.output.empty()) Recipe::check_destination(arguments.output);
  const Calibration result =
      calibrate(arguments.paths, named_recipe(arguments).value_or(Recipe::preset("paper")),
                arguments.options);
  console.say(fmt::format("calibrated on {} models", result.models));
  if (arguments.output.empty()) {
    console.print(result.recipe.toml());
  } else {
    result.recipe.write(arguments.output);
  }
  return result.skipped > 0 ? kSomeSkipped : kDone;
}

}  // namespace shapedex::commands
