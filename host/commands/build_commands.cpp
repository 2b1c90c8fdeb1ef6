// Commands that make something from meshes or indexes.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "host/commands/command.h"
#include "host/io/file.h"
#include "host/io/text.h"
#include "host/mesh/unicode.h"
#include "host/runtime/stopwatch.h"
#include "shapedex/error.h"

namespace shapedex::commands {
namespace {

void tell(const IndexSummary& summary, const fs::path& index, double seconds, Console& console) {
  std::string counts;
  for (const auto& [count, what] :
       {std::pair{summary.parts, "parts"},
        {summary.described, "described"},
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

struct IndexCommand final : Command {
  IndexRequest request;
  fs::path output;
  std::string list;

  OptionList declare() override {
    return {file_options(request.paths, list),
            output_option("DB", "The index, a folder", output).required(),
            recipe_options(request.recipe),
            index_options(request),
            format_option(),
            device_options(options),
            cluster_option()};
  }

  int run(Console& console) override {
    const Stopwatch watch;
    if (!list.empty()) std::ranges::move(listed_paths(list), std::back_inserter(request.paths));
    if (request.paths.empty()) throw UsageError("name some files or folders to index");
    request.missing = [&](std::string_view name) { console.say(fmt::format("missing {}", name)); };

    const IndexSummary s = update_index(output, request, options);
    tell(s, output, watch.seconds(), console);
    if (format != Format::kTable) {
      Table::print_record(console, format,
                          {"models", "described", "unchanged", "copies", "renamed", "skipped",
                           "missing", "pruned", "other_files", "triangles", "seconds"},
                          {s.models, s.described, s.unchanged, s.copies, s.renamed, s.skipped,
                           s.missing, s.pruned, s.other_files, s.triangles, watch.seconds()});
    }
    if (s.skipped > 0) return kSomeSkipped;
    if (s.models + s.pruned == 0 && request.shards == 1)
      throw DataError("no mesh files were found");
    return kDone;
  }

  std::string list_of_skipped() const override { return output; }
};

struct CalibrateCommand final : Command {
  std::vector<fs::path> paths;
  fs::path output;
  std::optional<Recipe> recipe;

  OptionList declare() override {
    return {paths_argument("paths", "PATH", "Files, archives and folders", paths).required(),
            output_option("FILE", "Where the recipe goes (default: standard output)", output),
            recipe_options(recipe), device_options(options)};
  }

  int run(Console& console) override {
    if (!output.empty()) Recipe::check_destination(output);
    const Calibration result = calibrate(paths, recipe.value_or(Recipe::preset("paper")), options);
    console.say(fmt::format("calibrated on {} models", result.models));
    if (output.empty()) {
      console.print(result.recipe.toml());
    } else {
      result.recipe.write(output);
    }
    return result.skipped > 0 ? kSomeSkipped : kDone;
  }
};

struct MergeCommand final : Command {
  std::vector<fs::path> parts;
  fs::path output;

  OptionList declare() override {
    return {paths_argument("parts", "DB", "The parts", parts).required(),
            output_option("DB", "The index to create or add to", output).required(),
            resource_options(options)};
  }

  int run(Console& console) override {
    console.say(
        fmt::format("{}: {} models", output.string(), merge_indexes(parts, output, options)));
    return kDone;
  }
};

struct ExportCommand final : Command {
  std::string collection;
  fs::path output;

  OptionList declare() override {
    return {index_argument(collection),
            output_option("FOLDER", "A new folder, or an earlier export", output).required(),
            resource_options(options)};
  }

  int run(Console& console) override {
    const Index index(collection);
    index.export_to(output, options);
    console.say(fmt::format("{}: {} models", output.string(), index.size()));
    return kDone;
  }

  Forecast forecast(const TaskInputs& inputs) const override {
    return {inputs.queries, 0, inputs.queries * inputs.descriptor_values * sizeof(float)};
  }
};

}  // namespace

OptionList file_options(std::vector<fs::path>& paths, std::string& list) {
  return {paths_argument("paths", "PATH", "Files, archives and folders", paths),
          path(Option::kInput, "from-list", "FILE",
               "Also the paths in this file, one to a line; - reads standard input", list)};
}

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

std::vector<CommandType> building_commands() {
  return {{"index", "Create or update an index from mesh files and folders",
           "models/ -o models.idx", make_command<IndexCommand>},
          {"calibrate", "Fit a recipe's ranges and bandwidths to a collection",
           "models/ -o recipe.toml", make_command<CalibrateCommand>},
          {"merge", "Join indexes that share a recipe", "part1.idx part2.idx -o all.idx",
           make_command<MergeCommand>},
          {"export", "Write descriptors, keys, poses and names for NumPy", "models.idx -o arrays/",
           make_command<ExportCommand>, CommandType::kStep}};
}

}  // namespace shapedex::commands
