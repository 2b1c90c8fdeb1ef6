// The command that lists copies.
#include <fmt/format.h>

#include <algorithm>

#include "host/commands/json_lists.h"
#include "host/commands/page.h"

namespace shapedex::commands {
namespace {

std::string json_row(std::vector<std::string_view> keys, const std::vector<Cell>& cells,
                     const DuplicatePair& pair) {
  std::vector<std::string> values;
  for (const Cell& cell : cells) values.push_back(json_text(cell));
  if (pair.group == 0) values[0] = "null";
  keys.emplace_back("transform");
  values.push_back(json_matrix(pair.transform));
  return json_object(keys, values);
}

void print_pairs(Console& console, std::span<const DuplicatePair> pairs, const Index& first,
                 const Index& second, Format format) {
  const std::vector<std::string_view> columns{"group",     "a",     "b",       "kind",
                                              "deviation", "scale", "mirrored", "gap", "shared"};
  Table table(console, format, columns);
  for (const DuplicatePair& pair : pairs) {
    const std::vector<Cell> cells{
        pair.group == 0 ? Cell(std::string_view()) : Cell(std::uint64_t{pair.group}),
        first.names()[pair.a],
        second.names()[pair.b],
        name_of(pair.kind),
        pair.deviation,
        pair.scale,
        pair.mirrored, pair.gap, pair.shared};
    if (format == Format::kJson) {
      table.add_json(json_row(columns, cells, pair));
    } else {
      table.add(cells);
    }
  }
  table.finish();
}

}  // namespace

DuplicateRequest duplicate_request_of(const Arguments& arguments) {
  DuplicateRequest request = arguments.duplicates;
  request.against = other_index(arguments);
  request.assumed_metres_per_unit = arguments.metric.assumed_metres_per_unit;
  return request;
}

int run_duplicates(Arguments& arguments, Console& console) {
  const Index index(arguments.target);
  Page page(arguments, "Duplicates");
  const DuplicateRequest request = duplicate_request_of(arguments);
  const Duplicates found = find_duplicates(index, request, arguments.options);
  print_pairs(console, found.pairs, index, request.against.value_or(index), arguments.format);

  const std::size_t loose = std::ranges::count(found.pairs, 0U, &DuplicatePair::group);
  console.say(
      fmt::format("groups: {}; pairs in them: {}; scaled or mirrored pairs in none: {}; "
                  "meshes aligned: {} pairs",
                  found.groups, found.pairs.size() - loose, loose, found.checks));
  if (found.reached_twice > 0) {
    console.say(fmt::format("files reached twice, and not paired with themselves: {}",
                            found.reached_twice));
  }
  if (found.skipped > 0) {
    console.say(fmt::format("files not judged: {}; `shapedex index` brings an index up to date",
                            found.skipped));
  }
  if (page.is_wanted()) page->add_duplicates(page.title(), index, request, found);
  page->add_skipped(index.skipped());
  if (request.against) page->add_skipped(request.against->skipped());
  return page.finish(console, found.skipped > 0 ? kSomeSkipped : kDone);
}

}  // namespace shapedex::commands
