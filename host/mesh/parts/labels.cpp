#include "host/mesh/parts/labels.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <set>

#include "host/io/text.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Whatever may not be in a label becomes '_', or a space if it is white.
std::string label_from(std::string_view name) {
  constexpr std::size_t kLongest = 120;
  std::string label;
  while (!name.empty() && label.size() < kLongest) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &code);
    const utf8proc_category_t category = utf8proc_category(size > 0 ? code : 0);
    if ((code >= '\t' && code <= '\r') || category == UTF8PROC_CATEGORY_ZL ||
        category == UTF8PROC_CATEGORY_ZP) {
      label += ' ';
    } else if (category == UTF8PROC_CATEGORY_CC || code == '/' || code == '#') {
      label += '_';
    } else {
      label += name.substr(0, size);
    }
    name.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return composed(trimmed(label));
}

}  // namespace

void settle_labels(std::span<PreparedPart> parts) {
  std::set<std::string> taken;
  std::vector<PreparedPart*> unsettled;
  for (PreparedPart& part : parts) {
    part.label = label_from(part.label);
    if (part.label.empty() || !taken.insert(part.label).second) unsettled.push_back(&part);
  }
  for (PreparedPart* part : unsettled) {
    const std::string stem =
        part->label.empty() ? std::to_string(part - parts.data() + 1) : part->label;
    part->label = stem;
    for (int copy = 2; !taken.insert(part->label).second; ++copy)
      part->label = fmt::format("{}~{}", stem, copy);
  }
}

const PreparedPart& find_part(std::span<const PreparedPart> parts, std::string_view label) {
  constexpr std::size_t kMostListed = 20;
  const auto found = std::ranges::find(parts, composed(label), &PreparedPart::label);
  if (found != parts.end()) return *found;
  std::string known = parts.empty() ? "it is a single body" : "its parts are ";
  for (std::size_t i = 0; i < std::min(parts.size(), kMostListed); ++i)
    known += fmt::format("{}'{}'", i > 0 ? ", " : "", parts[i].label);
  if (parts.size() > kMostListed)
    known += fmt::format(" and {} more, which `info` lists", parts.size() - kMostListed);
  throw DataError(fmt::format("it has no part '{}'; {}", label, known));
}

}  // namespace shapedex
