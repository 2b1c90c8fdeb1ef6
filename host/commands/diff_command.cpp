// The command that shows where two meshes differ.
#include <fmt/format.h>

#include "host/commands/json_lists.h"
#include "host/commands/page.h"

namespace shapedex::commands {
namespace {

std::string_view change_of(const DiffRegion& region) {
  return region.is_added ? "added" : "removed";
}

void print_json(Console& console, const Diff& found) {
  std::vector<std::string> regions;
  for (const DiffRegion& region : found.regions) {
    regions.push_back(
        json_object({"change", "gap", "place", "size", "area"},
                    {json_text(change_of(region)), json_text(region.gap), json_list(region.place),
                     json_list(region.size), json_text(region.area)}));
  }
  console.print(
      json_object({"gap", "shared", "transform", "regions", "scale", "mirrored"},
                  {json_text(found.gap), json_text(found.shared), json_matrix(found.transform),
                   json_list(regions), json_text(found.scale), json_text(found.mirrored)}) +
      '\n');
}

void print_csv(Console& console, const Diff& found) {
  Table table(console, Format::kCsv,
              {"change", "gap", "x", "y", "z", "size_x", "size_y", "size_z", "area"});
  for (const DiffRegion& region : found.regions) {
    const auto& [is_added, gap, place, size, area] = region;
    table.add(
        {change_of(region), gap, place[0], place[1], place[2], size[0], size[1], size[2], area});
  }
  table.finish();
}

void print_table(Console& console, const Diff& found) {
  constexpr std::size_t kMostRegions = 20;
  const double shared = found.regions.empty() ? 1 : std::min(found.shared, 0.999);
  console.print(fmt::format("gap      {} mm\nshared   {:.1f}%\nregions  {}\n",
                            millimetres_text(found.gap), 100 * shared, found.regions.size()));
  if (found.scale != 1) console.print(fmt::format("scale    {:.6g}\n", found.scale));
  if (found.mirrored) console.print("B is mirrored\n");
  auto transform = found.transform;
  for (auto& row : transform) {
    for (double& value : row) value = std::round(value * 1e7) / 1e7 + 0.0;
  }
  console.print("\ntransform\n" + matrix_lines(transform));
  if (found.regions.empty()) return console.say("meshing and rounding explain every gap");

  console.print("\n");
  Table table(console, Format::kTable, {"change", "gap (mm)", "place (mm)", "size (mm)"});
  const std::size_t shown = std::min(kMostRegions, found.regions.size());
  for (const DiffRegion& region : std::span(found.regions).first(shown)) {
    table.add({change_of(region), millimetres_text(region.gap),
               fmt::format("{:.2f}", fmt::join(region.place, ", ")),
               fmt::format("{:.2f}", fmt::join(region.size, " x "))});
  }
  table.finish();
  if (shown < found.regions.size())
    console.say(fmt::format("--format csv lists the other {}", found.regions.size() - shown));
}

}  // namespace

int run_diff(Arguments& arguments, Console& console) {
  if (arguments.paths.size() != 2) throw UsageError("a diff takes two meshes");
  Page page(arguments, "What changed");
  const std::filesystem::path& coloured = arguments.copies.coloured;
  if (!coloured.empty()) check_coloured_destination(coloured);
  const auto [a, b] = read_two_meshes(arguments, {coloured});
  const Diff found = diff(a, b,
                          {arguments.duplicates.allow_scaled, arguments.duplicates.allow_mirrored,
                           arguments.metric.assumed_metres_per_unit},
                          arguments.options);
  if (!coloured.empty()) write_coloured(found, coloured);
  (arguments.format == Format::kJson  ? print_json
   : arguments.format == Format::kCsv ? print_csv
                                      : print_table)(console, found);
  if (page.is_wanted())
    page->add_diff(page.title(), {arguments.paths[0], arguments.paths[1]}, found);
  return page.finish(console);
}

}  // namespace shapedex::commands
