// The parts of the manual that are made from the options' declarations.
#pragma once

#include <string>
#include <string_view>

namespace shapedex::manual {

/// docs/reference/commands.md is a copy of it.
std::string markdown_reference();
std::string man_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

/// Puts `prefix` before each character of `text` that is among `special`.
inline std::string escaped(std::string_view text, std::string_view special,
                           std::string_view prefix = "\\") {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += prefix;
    result += letter;
  }
  return result;
}

}  // namespace shapedex::manual
