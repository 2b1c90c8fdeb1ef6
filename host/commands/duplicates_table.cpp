#include <fmt/chrono.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>

#include "host/commands/result_tables.h"

namespace shapedex::commands {
namespace {

constexpr int kColumns = 120;

void print_rows(Console& console, Format format, const Index& first, const Index& second,
                std::span<const DuplicatePair> pairs) {
  const auto time = [](const DuplicateFile& file) {
    return fmt::format("{:%FT%TZ}", fmt::gmtime(file.modified));
  };
  Table table(console, format,
              {"group", "a", "b", "kind", "deviation", "scale", "mirrored", "gap", "shared"});
  for (const DuplicatePair& pair : pairs) {
    const std::vector<Cell> cells{
        pair.group == 0 ? Cell(std::string_view()) : Cell(std::uint64_t{pair.group}),
        first.name(pair.a),
        second.name(pair.b),
        name_of(pair.kind),
        pair.deviation,
        pair.scale,
        pair.mirrored,
        pair.gap,
        pair.shared};
    if (format != Format::kJson) {
      table.add(cells);
      continue;
    }
    Json::Members members = table.members_of(cells);
    if (pair.group == 0) members[0].second = Json();
    members.insert(members.end(), {{"transform", pair.transform},
                                   {"a_bytes", pair.file_a.bytes},
                                   {"a_modified", time(pair.file_a)},
                                   {"b_bytes", pair.file_b.bytes},
                                   {"b_modified", time(pair.file_b)}});
    table.add_json(members);
  }
  table.finish();
}

// The start of a name that fits, up to a folder's end if there is one.
std::string_view fitting_part(std::string_view name, int room) {
  std::size_t end = 0;
  while (end < name.size()) {
    utf8proc_int32_t letter = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(&name[end]),
                                        std::ssize(name) - end, &letter);
    room -= bytes > 0 ? std::max(1, utf8proc_charwidth(letter)) : 1;
    if (room < 0) {
      const std::size_t slash = name.rfind('/', end - 1);
      return name.substr(0, slash != std::string_view::npos ? slash + 1 : end);
    }
    end += std::max<std::ptrdiff_t>(bytes, 1);
  }
  return name;
}

// A long name goes on in the next line, since two that were cut short might read the same.
void print_line(Console& console, const std::array<std::string, 6>& cells, std::string_view name) {
  const auto& [kind, group, gap, shared, size, date] = cells;
  std::string start = fmt::format("{} {:>{}} {:>8} {:>6} {:>7} {:10} ", kind, group,
                                  18 - kind.size(), gap, shared, size, date);
  const std::string safe = printable(name);
  for (std::string_view rest = safe; !rest.empty();) {
    const std::string_view part = fitting_part(rest, kColumns - static_cast<int>(start.size()));
    console.print(fmt::format("{}{}\n", start, part));
    rest.remove_prefix(part.size());
    start.assign(std::min<std::size_t>(start.size(), 56) + 2, ' ');
  }
}

std::string name_with_count(const Index& index, std::uint32_t model) {
  const std::optional<PartPlace> part = index.part(model);
  const std::string name(index.name(model));
  return part && part->count > 1 ? fmt::format("{} ({} times)", name, part->count) : name;
}

void print_lines(Console& console, const Index& first, const Index& second, bool is_across,
                 std::span<const DuplicatePair> pairs) {
  const auto date = [](const DuplicateFile& file) {
    return fmt::format("{:%F}", fmt::localtime(file.modified));
  };
  print_line(console, {"kind", "group", "gap (mm)", "shared", "size", "modified"}, "file");
  for (const DuplicatePair& pair : pairs) {
    const std::string group = pair.group == 0 ? "-" : std::to_string(pair.group);
    if (&pair == pairs.data() || (&pair)[-1].a != pair.a || (&pair)[-1].group != pair.group ||
        ((&pair)[-1].kind > CopyKind::kChanged) != (pair.kind > CopyKind::kChanged)) {
      if (&pair != pairs.data()) console.print("\n");
      const char* const role = pair.kind > CopyKind::kChanged ? "part"
                               : pair.group == 0 || is_across ? "compared with"
                                                              : "keep";
      print_line(console, {role, group, "", "", size_text(pair.file_a.bytes), date(pair.file_a)},
                 name_with_count(first, pair.a));
    }
    const bool is_changed = pair.kind == CopyKind::kChanged;
    std::string name = name_with_count(second, pair.b);
    if (pair.kind >= CopyKind::kChanged && pair.mirrored) name += " (mirrored)";
    if (pair.scale != 1) name += fmt::format(" ({:.4g} times the size)", 1 / pair.scale);
    print_line(console,
               {std::string(name_of(pair.kind)), group, millimetres_text(pair.gap),
                fmt::format("{:.0f}%", std::min(100 * pair.shared, is_changed ? 99.0 : 100.0)),
                size_text(pair.file_b.bytes), date(pair.file_b)},
               name);
  }
}

}  // namespace

std::string size_text(std::uint64_t bytes) {
  std::string text = abbreviated(static_cast<double>(bytes));
  return text.insert(text.find_last_of("0123456789") + 1, " ") + 'B';
}

void print_pairs(Console& console, Format format, const Index& index, const Duplicates& found) {
  const Index& other = found.against ? *found.against : index;
  const std::vector<DuplicatePair> pairs = found.rows();
  if (format != Format::kTable) return print_rows(console, format, index, other, pairs);
  print_lines(console, index, other, found.against.has_value(), pairs);
}

}  // namespace shapedex::commands
