// Every command and option, as Markdown and as a man page.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/cli/command_line.h"
#include "tools/manual/manual.h"

namespace shapedex::manual {
namespace {

using commands::CommandType;
using commands::kCommandLine;
using commands::Option;

std::string with_value(const std::string& spelling, const Option& option) {
  const bool has_value = !option.is_positional && option.type != Option::kFlag;
  return has_value ? spelling + ' ' + option.value_text : spelling;
}

std::string heading_of(const Option& option) {
  return with_value(fmt::format("{}", fmt::join(cli::spellings_of(option), ", ")), option);
}

std::string synopsis_of(const CommandType& type) {
  std::string line = "shapedex " + type.name;
  for (const Option& option : type.options(kCommandLine)) {
    if (!option.is_positional && !option.is_required) continue;
    line += ' ' + with_value(cli::spellings_of(option).front(), option);
    // A text such as "A B" gives the number of values itself.
    if (option.form == Option::kRepeated && option.value_text.find(' ') == std::string::npos)
      line += "...";
  }
  return line;
}

std::string markdown_entry(const Option& option) {
  return fmt::format("- `{}`: {}.\n", heading_of(option), escaped(cli::help_of(option), "*<"));
}

std::string roff(std::string_view text) { return "\\&" + escaped(text, "\\-`"); }

}  // namespace

std::string markdown_reference() {
  const std::vector<CommandType> types = cli::all_commands();
  // An entry that several commands have stands once. Of a name's entries, only the commonest does.
  std::map<std::string, std::map<std::string, int>> uses;
  for (const CommandType& type : types) {
    for (const Option& option : type.options(kCommandLine))
      if (!option.is_positional) ++uses[option.name][markdown_entry(option)];
  }
  std::map<std::string, std::string> shared;
  for (const auto& [name, entries] : uses) {
    const auto most =
        std::ranges::max_element(entries, {}, [](const auto& entry) { return entry.second; });
    if (most->second > 1) shared[name] = most->first;
  }

  std::string page = fmt::format(
      "# Commands\n\n"
      "<!-- The build writes this page to build/manual/ from the options' declarations. -->\n\n"
      "`man shapedex` and `shapedex COMMAND --help` also list these options, with examples. "
      "Results "
      "go to standard\noutput, and messages to standard error. Exit status: {}\n",
      cli::kExitStatuses);
  std::string common;  // In the order of declaration, since a help may refer to the one before it.
  for (const CommandType& type : types) {
    std::string own;
    std::vector<std::string> others;
    for (const Option& option : type.options(kCommandLine)) {
      if (option.is_positional) continue;
      const std::string entry = markdown_entry(option);
      if (shared.contains(option.name) && shared[option.name] == entry) {
        others.push_back(cli::spellings_of(option).front());
        if (common.find(entry) == std::string::npos) common += entry;
      } else {
        own += entry;
      }
    }
    page += fmt::format("\n## {}\n\n`{}`: {}.\n", type.name, synopsis_of(type), type.summary);
    if (!own.empty()) page += '\n' + own;
    if (!others.empty())
      page += fmt::format("\n[Shared](#shared-options): `{}`.\n", fmt::join(others, "`, `"));
  }
  return page + "\n## Shared options\n\n" + common;
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH SHAPEDEX 1 \"\" \"shapedex {}\"\n.nh\n.ad l\n"
      ".SH NAME\nshapedex \\- search and compare collections of 3D models\n"
      ".SH SYNOPSIS\n.B shapedex\n.I COMMAND\n.RI [ ARGUMENT ...]\n.RI [ OPTION ...]\n"
      ".SH DESCRIPTION\n{}\nResults go to standard output, and messages to standard error.\n"
      ".SH COMMANDS\n",
      SHAPEDEX_VERSION, cli::kPurpose);
  for (const CommandType& type : cli::all_commands()) {
    page += fmt::format(".SS \"{}\"\n{}.\n", roff(synopsis_of(type)), roff(type.summary));
    for (const Option& option : type.options(kCommandLine)) {
      page += fmt::format(".TP\n.B \"{}\"\n{}.\n", roff(heading_of(option)),
                          roff(cli::help_of(option)));
    }
    page += fmt::format(".PP\nExample: shapedex {} {}\n", type.name, roff(type.example));
  }
  return page +
         fmt::format(
             ".SH EXIT STATUS\n{}\n.SH SEE ALSO\n"
             "The guides and the reference, in share/doc/shapedex or in the source's docs.\n",
             cli::kExitStatuses);
}

}  // namespace shapedex::manual
