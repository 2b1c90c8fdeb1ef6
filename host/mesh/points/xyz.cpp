// XYZ and PTS: a point to a line, with any further columns. Lines of text may come first, and the
// last of them may name the columns. A number alone counts the points that follow it, as in PTS.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <optional>

#include "host/mesh/bulk/records.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

using Columns = std::array<std::size_t, 3>;
constexpr Columns kFirstColumns{0, 1, 2};

// A comma is either the decimal mark or a separator.
std::optional<Vertex> point_in(std::string_view line, const Columns& columns, char decimal_mark) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto is_separator = [&](char c) { return c == ';' || (c == ',' && decimal_mark != ','); };
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const char* at = line.data();
  const char* const end = at + line.size();
  Vertex point{};
  for (std::size_t column = 0, found = 0; found < 3; ++column) {
    while (at != end && is_blank(*at)) ++at;
    const auto axis = std::ranges::find(columns, column) - columns.begin();
    if (axis < 3) {
      if (at != end && *at == '+') ++at;
      const auto [after, error] = fast_float::from_chars_advanced(at, end, point[axis], options);
      if (error == std::errc::invalid_argument) return std::nullopt;
      at = after;
      // How MSVC prints NaN: 1.#QNAN or -1.#IND.
      if (at != end && *at == '#' && at[-1] == decimal_mark) point[axis] = NAN;
      if (at != end && !is_blank(*at) && !is_separator(*at) && *at != '#') return std::nullopt;
      ++found;
    }
    while (at != end && !is_blank(*at) && !is_separator(*at)) ++at;
    while (at != end && is_blank(*at)) ++at;
    if (at != end && is_separator(*at)) ++at;
  }
  return point;
}

// "1,5 2,5 3,5" and "1,5;2,5;3,5" have decimal commas, and "1,5,2" has none.
std::optional<Vertex> point_in(std::string_view line, const Columns& columns) {
  if (line.find(',') < line.find('.')) {
    if (const auto point = point_in(line, columns, ',')) return point;
  }
  return point_in(line, columns, '.');
}

std::vector<std::string_view> fields_of(std::string_view line, char separator) {
  constexpr std::size_t kMostColumns = 1000;
  std::vector<std::string_view> fields;
  for (line = trimmed(line); !line.empty() && fields.size() < kMostColumns;) {
    const std::string_view field = line.substr(0, line.find(separator));
    const bool is_unit = field.starts_with('[') || field.starts_with('(');
    if (!is_unit) fields.push_back(field);
    line = trimmed(line.substr(std::min(field.size() + 1, line.size())));
  }
  return fields;
}

// For a heading such as "//X,Y,Z,R,G,B" or "id;x [mm];y [mm];z [mm]". One that does not have a name
// for each field of the row is prose.
Columns columns_named_in(std::string_view heading, std::string_view row) {
  heading.remove_prefix(std::min(heading.find_first_not_of("/#% "), heading.size()));
  const std::size_t first = heading.find_first_of(",;\t");
  const char separator = first != std::string_view::npos ? heading[first] : ' ';
  const std::vector<std::string_view> names = fields_of(heading, separator);
  if (names.size() != fields_of(row, separator).size()) return kFirstColumns;
  Columns columns{SIZE_MAX, SIZE_MAX, SIZE_MAX};
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string_view name = names[column].substr(names[column].starts_with('"') ? 1 : 0);
    const std::string letter = ascii_lower(name.substr(0, name.find_first_of("\" [(")));
    if (letter == "x" || letter == "y" || letter == "z") columns[letter[0] - 'x'] = column;
  }
  return std::ranges::count(columns, SIZE_MAX) == 0 ? columns : kFirstColumns;
}

// Chemistry's XYZ files have lines such as "C 0.0 1.4 0.0".
bool is_atom(std::string_view line) {
  const bool has_symbol = line[0] >= 'A' && line[0] <= 'Z' && line.find_first_of(" \t") <= 2;
  return has_symbol && point_in(line, {1, 2, 3});
}

class XyzReader {
 public:
  explicit XyzReader(std::string_view bytes) : text_(bytes) {
    constexpr std::size_t kShortestLine = 6;
    const char line_end = bytes.find('\n') != std::string_view::npos ? '\n' : '\r';
    const std::size_t lines = std::ranges::count(bytes, line_end) + 1;
    reserve_in_huge_pages(cloud_.vertices,
                          std::min({lines, bytes.size() / kShortestLine + 1, kMaxVertices}));
  }

  RawMesh read() && {
    // The tokenizer passes over comments, where NumPy puts the names of the columns.
    for (std::string_view rest = text_.rest(); rest.starts_with('#');) heading_ = take_line(rest);
    while (text_.find_word()) {
      if (columns_ == kFirstColumns && !cloud_.vertices.empty() &&
          read_plain_vertices(text_, kMaxVertices - cloud_.vertices.size(), cloud_.vertices) > 0) {
        continue;
      }
      read_line();
    }
    check_counted();
    return std::move(cloud_);
  }

 private:
  void read_line() {
    const Tokenizer start = text_;
    text_.skip_line();
    const std::string_view line = trimmed(start.rest().substr(0, text_.offset() - start.offset()));
    if (cloud_.vertices.empty()) columns_ = columns_named_in(heading_, line);
    if (const std::optional<Vertex> point = point_in(line, columns_)) {
      if (cloud_.vertices.size() == kMaxVertices)
        start.fail(fmt::format("it has over {} points, the limit", kMaxVertices));
      cloud_.vertices.push_back(*point);
    } else if (line.find_first_not_of("0123456789") == std::string_view::npos &&
               (counted_ || cloud_.vertices.empty())) {
      check_counted();
      counted_ = cloud_.vertices.size() + Tokenizer(start).count();
    } else if (cloud_.vertices.empty() && !start.at_number() && line.find('\0') == line.npos) {
      if (is_atom(line)) throw DataError("it lists the atoms of a molecule, and holds no geometry");
      heading_ = line;
    } else if (line != heading_ && !line.starts_with("//")) {  // Joined files repeat the heading.
      start.fail("expected a point's x, y and z");
    }
  }

  void check_counted() const {
    const std::size_t found = cloud_.vertices.size();
    if (!counted_ || found == *counted_) return;
    text_.fail(fmt::format("{} points were counted, but there are {}{}", *counted_, found,
                           found < *counted_ ? " (is it truncated?)" : ""));
  }

  Tokenizer text_;
  RawMesh cloud_;
  std::string_view heading_;
  Columns columns_ = kFirstColumns;
  std::optional<std::size_t> counted_;
};

}  // namespace

RawMesh read_xyz(std::string_view bytes) { return XyzReader(bytes).read(); }

}  // namespace shapedex
