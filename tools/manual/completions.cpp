// Each shell completes commands, their options, and values that are paths or one of some words.
#include <fmt/format.h>

#include "host/cli/command_line.h"
#include "tools/manual/manual.h"

namespace shapedex::manual {
namespace {

using commands::CommandType;
using commands::kCommandLine;
using commands::Option;

bool takes_path(const Option& option) {
  return option.role != Option::kPlain || option.value_text == "FILE" ||
         option.value_text == "PATH" || (option.is_positional && option.words.empty());
}

std::string words_of(const Option& option) {
  if (option.name == "preset") return fmt::format("{}", fmt::join(Recipe::preset_names(), " "));
  return fmt::format("{}", fmt::join(option.words, " "));
}

std::string bash_reply(const Option& option) {
  if (takes_path(option)) return "compopt -o default";
  return fmt::format("words='{}'", words_of(option));
}

std::string zsh_quoted(std::string_view text) {
  return fmt::format("'{}'", escaped(text, "'", "'\\'"));
}

// As _arguments takes an option: "*" if it may be repeated, "--name[help]", ":value:action".
std::string zsh_specification(const Option& option, const std::string& spelling) {
  const std::string action = takes_path(option)         ? "_files"
                             : words_of(option).empty() ? " "
                                                        : '(' + words_of(option) + ')';
  std::string text = option.form == Option::kSingle ? "" : "*";
  if (!option.is_positional)
    text += fmt::format("{}[{}]", spelling, escaped(cli::help_of(option), "\\[]:"));
  if (option.type != Option::kFlag)
    text += fmt::format(":{}:{}", escaped(option.value_text, ":"), action);
  return zsh_quoted(text);
}

std::string fish_quoted(std::string_view text) { return '\'' + escaped(text, "\\'") + '\''; }

}  // namespace

std::string bash_completion() {
  std::string names, cases;
  for (const CommandType& type : cli::all_commands()) {
    names += type.name + ' ';
    std::string options = "--help", argument = "words=";
    cases += fmt::format("    {}) case $previous,$word in\n", type.name);
    for (const Option& option : type.options(kCommandLine)) {
      if (option.is_positional) {
        argument = bash_reply(option);
        continue;
      }
      const std::vector<std::string> spellings = cli::spellings_of(option);
      options += fmt::format(" {}", fmt::join(spellings, " "));
      if (option.type != Option::kFlag)
        cases +=
            fmt::format("      {},*) {} ;;\n", fmt::join(spellings, ",* | "), bash_reply(option));
    }
    cases +=
        fmt::format("      *,-*) words='{}' ;;\n      *) {} ;;\n    esac ;;\n", options, argument);
  }
  return fmt::format(R"sh(_shapedex() {{
  local word=$2 previous=$3 words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else case ${{COMP_WORDS[1]}} in
{}  esac fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _shapedex shapedex
)sh",
                     names, cases);
}

std::string zsh_completion() {
  std::string names, cases;
  for (const CommandType& type : cli::all_commands()) {
    names += fmt::format("  {}\n", zsh_quoted(type.name + ':' + type.summary));
    cases += fmt::format("  {}) _arguments '--help[Print the options and an example]'", type.name);
    for (const Option& option : type.options(kCommandLine)) {
      for (const std::string& spelling : cli::spellings_of(option))
        cases += " \\\n    " + zsh_specification(option, spelling);
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef shapedex
local -a names=(
{})
if ((CURRENT == 2)); then
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

std::string fish_completion() {
  std::string script = "complete -c shapedex -f\n";
  for (const CommandType& type : cli::all_commands()) {
    script += fmt::format("complete -c shapedex -n __fish_use_subcommand -a {} -d {}\n", type.name,
                          fish_quoted(type.summary));
    for (const Option& option : type.options(kCommandLine)) {
      // Not __fish_seen_subcommand_from: a value may be spelt like a command.
      script +=
          fmt::format("complete -c shapedex -n 'contains -- {} (commandline -opc)[2]'", type.name);
      if (!option.is_positional) {
        for (const std::string& spelling : cli::spellings_of(option))
          script += spelling[1] == '-' ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
        if (option.type != Option::kFlag) script += takes_path(option) ? " -r" : " -x";
      }
      if (takes_path(option)) script += " -F";
      if (!words_of(option).empty()) script += " -a " + fish_quoted(words_of(option));
      script += fmt::format(" -d {}\n", fish_quoted(cli::help_of(option)));
    }
  }
  return script;
}

}  // namespace shapedex::manual
