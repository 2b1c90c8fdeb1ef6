#include "host/commands/command.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/io/about_file.h"

namespace shapedex::commands {

Option Command::format_option() {
  return choice("format", {"table", "csv", "json"}, "How results are printed (default: table)",
                format)
      .changing(Option::kPresentation);
}

Option Command::title_option() {
  return text("title", "TEXT", "The page's title", title).changing(Option::kPresentation);
}

OptionList Command::page_options() { return {html_option(html), title_option(), format_option()}; }

// A job has one cluster for all its steps.
Option Command::cluster_option() {
  const auto set = [this](const std::string& scheduler) {
    if (!scheduler.empty()) options.cluster = (cluster_ = connect(scheduler)).get();
  };
  return Option{"cluster", "SCHEDULER", "Run on Dask workers: a scheduler file, or tcp://HOST:PORT",
                Option::kText, set}
      .only(kCommandLine);
}

std::unique_ptr<Command> CommandType::create() const {
  std::unique_ptr<Command> command = make();
  command->title = title;
  return command;
}

OptionList CommandType::options(Front front) const {
  OptionList all = make()->declare().of(front);
  for (Option& option : all) option.set = nullptr;
  return all;
}

std::span<const CommandType> command_types() {
  static const std::vector<CommandType> all = [] {
    std::vector<CommandType> list;
    for (const std::vector<CommandType>& some :
         {building_commands(),
          comparing_commands(),
          {duplicates_command(), diff_command(), match_command()},
          scoring_commands(),
          {sensitivity_command(), report_command()},
          inspecting_commands()})
      list.insert(list.end(), some.begin(), some.end());
    return list;
  }();
  return all;
}

const CommandType* command_type(std::string_view name) {
  const auto found = std::ranges::find(command_types(), name, &CommandType::name);
  return found == command_types().end() ? nullptr : &*found;
}

Option index_argument(std::string& index) {
  return path(Option::kIndex, "collection", "DB", "The index", index).positional().required();
}

Option against_option(std::string& index) {
  return path(Option::kIndex, "against", "DB2", "Compare with this index instead of DB itself",
              index);
}

Option paths_argument(std::string name, std::string value_text, std::string help,
                      std::vector<fs::path>& paths) {
  return path(Option::kMesh, std::move(name), std::move(value_text), std::move(help), paths)
      .positional();
}

Option output_option(std::string value_text, std::string help, fs::path& output) {
  return path(Option::kOutput, "output", std::move(value_text), std::move(help), output);
}

std::optional<Index> open_if_named(const std::string& index) {
  return index.empty() ? std::nullopt : std::optional(Index(index));
}

std::array<Mesh, 2> read_two_meshes(std::span<const fs::path> meshes,
                                    std::initializer_list<fs::path> outputs) {
  // An input may well be what an earlier run wrote.
  std::vector<fs::path> taken;
  for (const fs::path& input : meshes) taken.push_back(fs::weakly_canonical(fs::absolute(input)));
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    const fs::path place = fs::weakly_canonical(fs::absolute(output));
    if (std::ranges::count(taken, place) > 0)
      throw UsageError(
          fmt::format("{} is named twice; each output needs its own file", output.string()));
    taken.push_back(place);
  }
  const auto read = [](const fs::path& file) {
    return about_file(file, [&] { return Mesh(file); });
  };
  return {read(meshes[0]), read(meshes[1])};
}

}  // namespace shapedex::commands
