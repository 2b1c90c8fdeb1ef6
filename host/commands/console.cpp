#include "host/commands/console.h"

#include <fmt/core.h>

#include <algorithm>

namespace shapedex::commands {

std::string printable(std::string_view text) {
  std::string safe(text);
  std::replace_if(
      safe.begin(), safe.end(), [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return safe;
}

std::string millimetres_text(double length) {
  return fmt::format("{:.{}f}", length, length < 1 ? 3 : length < 10 ? 2 : length < 100 ? 1 : 0);
}

std::string abbreviated(double count) {
  std::string_view prefixes = " kMGTP";
  for (; count >= 999.5 && prefixes.size() > 1; count /= 1000) prefixes.remove_prefix(1);
  return fmt::format("{:.3g}{}", count, prefixes[0] == ' ' ? "" : prefixes.substr(0, 1));
}

}  // namespace shapedex::commands
