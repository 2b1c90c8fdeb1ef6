#include "host/mesh/bulk/read_ahead.h"

#include "host/io/text.h"

namespace shapedex {

std::function<std::size_t(std::size_t)> line_cuts(std::string_view text,
                                                  std::vector<std::string_view> openings,
                                                  std::size_t bytes) {
  return [text, openings = std::move(openings), bytes](std::size_t begin) {
    constexpr std::size_t kLongestOpening = 32;
    for (std::size_t end = text.find('\n', begin + bytes); end != std::string_view::npos;) {
      const std::size_t start = end + 1;
      end = text.find('\n', start);
      if (end == std::string_view::npos) break;
      if (text.substr(start, end - start).find('\\') != std::string_view::npos) continue;
      const std::string next = ascii_lower(trimmed(text.substr(end + 1, kLongestOpening)));
      const auto opens = [&](std::string_view opening) { return next.starts_with(opening); };
      if (openings.empty() || std::ranges::any_of(openings, opens)) return end + 1;
    }
    return begin;
  };
}

}  // namespace shapedex
