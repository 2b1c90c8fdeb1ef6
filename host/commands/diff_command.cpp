// The command that shows where two meshes differ.
#include <fmt/format.h>

#include "host/commands/page.h"
#include "host/commands/result_tables.h"

namespace shapedex::commands {
namespace {

std::string_view change_of(const DiffRegion& region) {
  return region.is_added ? "added" : "removed";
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

struct DiffCommand final : Command {
  std::vector<fs::path> paths;
  DiffRequest request;
  PartialRequest partial;
  fs::path coloured;

  OptionList declare() override {
    return {paths_argument("meshes", "A B", "The old mesh, and the new one or a scan", paths)
                .required(),
            diff_options(request),
            partial_options(partial),
            coloured_option(coloured),
            page_options(),
            resource_options(options)};
  }

  int run(Console& console) override {
    check({});
    Page page(*this);
    if (!coloured.empty()) check_coloured_destination(coloured);
    const auto [a, b] = read_two_meshes(paths, {coloured});
    const Diff found = partial.diff(a, b, request, options);
    if (!coloured.empty()) write_coloured(found, coloured);
    if (format == Format::kJson) print_object(console, diff_members(found));
    if (format == Format::kCsv) print_csv(console, found);
    if (format == Format::kTable) print_table(console, found);
    if (page.is_wanted()) page->add_diff(title, {paths[0], paths[1]}, found);
    return page.finish(console);
  }

  void check(const IsPending& /*is_pending*/) const override {
    if (paths.size() != 2) throw UsageError("a diff takes two meshes");
  }
};

}  // namespace

Json::Members diff_members(const Diff& found) {
  const auto region_json = [](const DiffRegion& region) {
    return Json::object({{"change", change_of(region)},
                         {"gap", region.gap},
                         {"place", region.place},
                         {"size", region.size},
                         {"area", region.area}});
  };
  return {{"gap", found.gap},
          {"shared", found.shared},
          {"transform", found.transform},
          {"regions", Json::list(found.regions, region_json)},
          {"scale", found.scale},
          {"mirrored", found.mirrored}};
}

CommandType diff_command() {
  return {"diff",
          "Show where two versions of a part differ",
          "old.stl new.stl --html diff.html",
          make_command<DiffCommand>,
          CommandType::kStep,
          "What changed"};
}

}  // namespace shapedex::commands
