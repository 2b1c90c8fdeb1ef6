// Commands that only look.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/commands/command.h"
#include "host/io/about_file.h"
#include "host/mesh/parts.h"
#include "host/mesh/size.h"
#include "shapedex/verify.h"

namespace shapedex::commands {
namespace {

Json volume_json(const Size& size) { return size.volume > 0 ? Json(size.volume) : Json(); }
Cell volume_cell(const Size& size) {
  return size.volume > 0 ? Cell(size.volume) : Cell(std::string_view());
}

void print_mesh_json(Console& console, const ParsedModel& model) {
  const auto part_json = [](const PreparedPart& part) {
    const Size size = size_of(part.mesh);
    return Json::object({{"label", part.label},
                         {"count", part.count},
                         {"centre", part.centre},
                         {"triangles", part.mesh.info.triangles},
                         {"area", size.area},
                         {"sides", size.sides},
                         {"volume", volume_json(size)}});
  };
  const MeshInfo& info = model.whole.info;
  const Size size = size_of(model.whole);
  print_object(console,
               {{"triangles", info.triangles},
                {"area", info.area},
                {"extent", info.extent},
                {"zero_area_triangles", info.zero_area_triangles},
                {"metres_per_unit", info.metres_per_unit > 0 ? Json(info.metres_per_unit) : Json()},
                {"points", info.points},
                {"sides", size.sides},
                {"volume", volume_json(size)},
                {"parts", Json::list(model.parts, part_json)}});
}

void print_parts(Console& console, std::span<const PreparedPart> parts) {
  Table table(console, Format::kTable,
              {"part", "count", "triangles", "length", "width", "height", "volume", "centre"});
  for (const PreparedPart& part : parts) {
    const Size size = size_of(part.mesh);
    table.add({part.label, std::uint64_t{part.count}, part.mesh.info.triangles, size.sides[0],
               size.sides[1], size.sides[2], volume_cell(size),
               fmt::format("{:.6g}", fmt::join(part.centre, " "))});
  }
  table.finish();
}

void print_mesh_info(Console& console, const ParsedModel& model, Format format) {
  if (format == Format::kJson) return print_mesh_json(console, model);
  const MeshInfo& info = model.whole.info;
  const Size size = size_of(model.whole);
  const auto [x, y, z] = info.extent;
  const std::string unit = info.metres_per_unit > 0 ? fmt::format("{}", info.metres_per_unit) : "";
  std::vector<std::string_view> columns{"triangles",      "area",     "extent_x",
                                        "extent_y",       "extent_z", "zero_area_triangles",
                                        "metres_per_unit"};
  std::vector<Cell> row{info.triangles, info.area, x, y, z, info.zero_area_triangles, unit};
  if (format == Format::kTable) {  // One line would be too wide for a terminal.
    Table::print_record(console, format, std::exchange(columns, {}), std::exchange(row, {}));
    console.print("\n");
  }
  columns.insert(columns.end(), {"length", "width", "height", "volume", "points", "parts"});
  row.insert(row.end(), {size.sides[0], size.sides[1], size.sides[2], volume_cell(size),
                         info.points, std::uint64_t{model.parts.size()}});
  Table::print_record(console, format, columns, row);
  if (format == Format::kCsv || model.parts.empty()) return;
  console.print("\n");
  print_parts(console, model.parts);
}

void print_index_json(Console& console, const Index& index) {
  const auto root_json = [](const Root& root) {
    return Json::object({{"alias", root.alias}, {"path", root.path.native()}});
  };
  const auto skipped_json = [](const SkippedFile& file) {
    return Json::object({{"name", file.name}, {"cause", file.cause}});
  };
  const auto channel_json = [](const Channel& channel) {
    return Json::object(
        {{"name", channel.name}, {"bins", channel.bins()}, {"weight", channel.weight}});
  };
  const Recipe& own = index.recipe();
  const Json recipe = Json::object({{"name", own.name},
                                    {"channels", Json::list(own.channels, channel_json)},
                                    {"toml", own.toml()}});
  print_object(console, {{"models", index.size()},
                         {"skipped", index.skipped().size()},
                         {"parts", index.has_parts() ? Json(index.part_count()) : Json()},
                         {"recipe", recipe},
                         {"roots", Json::list(index.roots(), root_json)},
                         {"skipped_files", Json::list(index.skipped(), skipped_json)}});
}

void print_index_info(Console& console, const Index& index, Format format) {
  if (format == Format::kJson) return print_index_json(console, index);
  Table::print_record(console, format, {"models", "skipped", "recipe"},
                      {index.size(), index.skipped().size(), index.recipe().name});
  if (format == Format::kCsv) return;
  if (index.has_parts()) console.print(fmt::format("\nwith {} parts\n", index.part_count()));
  console.print("\n");
  Table roots(console, format, {"root", "folder"});
  for (const auto& [alias, path] : index.roots()) roots.add({alias, path.native()});
  roots.finish();
  Recipe shown = index.recipe();
  for (Channel& channel : shown.channels) {
    if (!channel.projection.empty()) channel.projection = {"... --format json has all of it"};
  }
  console.print("\n" + shown.toml());
  if (index.skipped().empty()) return;
  console.print("\n");
  Table skipped(console, format, {"skipped", "cause"});
  for (const auto& [name, cause] : index.skipped()) skipped.add({name, cause});
  skipped.finish();
}

struct InfoCommand final : Command {
  std::string target;

  OptionList declare() override {
    return {text("target", "DB|MESH", "An index or a mesh file", target).positional().required(),
            format_option()};
  }

  int run(Console& console) override {
    std::error_code error;
    if (std::filesystem::is_directory(target, error)) {
      print_index_info(console, Index(target), format);
      return kDone;
    }
    const auto parse = [&] { return parse_with_parts(open_lone_model(target)); };
    print_mesh_info(console, about_file(target, parse), format);
    return kDone;
  }
};

struct VerifyCommand final : Command {
  std::vector<fs::path> paths;
  std::size_t sample = 20;
  std::optional<Recipe> recipe;

  OptionList declare() override {
    return {
        paths_argument("paths", "DB|PATH", "An index, or mesh files and folders", paths).required(),
        whole("sample", "Check the kernels on at most this many meshes (default: 20)", sample, 0),
        recipe_options(recipe), format_option(), device_options(options)};
  }

  int run(Console& console) override {
    const bool is_index = std::any_of(paths.begin(), paths.end(), Index::exists);
    if (is_index && paths.size() > 1) throw UsageError("verify takes one index, or meshes");
    if (is_index && recipe) throw UsageError("an index is verified with its own recipe");
    const Verification result =
        is_index ? verify_index(paths[0], sample, options)
                 : verify_meshes(paths, recipe.value_or(Recipe::standard()), sample, options);
    Table table(console, format, {"subject", "test", "worst", "limit", "passed", "where"});
    for (const Check& check : result.checks)
      table.add({check.subject, check.test, check.worst, check.limit, check.passed(), check.where});
    table.finish();
    const auto failed = std::count_if(result.checks.begin(), result.checks.end(),
                                      [](const Check& check) { return !check.passed(); });
    console.say(fmt::format("{} of {} checks failed, on {} meshes", failed, result.checks.size(),
                            result.models));
    return failed > 0 ? kFailed : result.skipped > 0 ? kSomeSkipped : kDone;
  }
};

struct DevicesCommand final : Command {
  OptionList declare() override { return format_option(); }

  int run(Console& console) override {
    Table table(console, format, {"device", "name", "usable", "detail"});
    for (const auto& [kind, name, usable, detail] : list_devices())
      table.add({kind, name, usable, detail});
    table.finish();
    return kDone;
  }
};

}  // namespace

std::vector<CommandType> inspecting_commands() {
  return {
      {"info", "Describe an index or a mesh", "part.stl --format json", make_command<InfoCommand>},
      {"verify", "Check the fast kernels on your meshes, or an index for damage", "models/",
       make_command<VerifyCommand>},
      {"devices", "List the processor and the GPUs", "--format json",
       make_command<DevicesCommand>}};
}

}  // namespace shapedex::commands
