// Commands that only look.
#include <fmt/format.h>

#include <algorithm>

#include "host/commands/command.h"
#include "host/io/about_file.h"
#include "shapedex/verify.h"

namespace shapedex::commands {
namespace {

void print_mesh_info(Console& console, const MeshInfo& info, Format format) {
  const auto [x, y, z] = info.extent;
  const std::string unit = info.metres_per_unit > 0 ? fmt::format("{}", info.metres_per_unit) : "";
  if (format == Format::kJson) {
    print_object(console, {{"triangles", info.triangles},
                           {"area", info.area},
                           {"extent", info.extent},
                           {"zero_area_triangles", info.zero_area_triangles},
                           {"metres_per_unit", unit.empty() ? Json() : Json::raw(unit)}});
  } else {
    Table::print_record(console, format,
                        {"triangles", "area", "extent_x", "extent_y", "extent_z",
                         "zero_area_triangles", "metres_per_unit"},
                        {info.triangles, info.area, x, y, z, info.zero_area_triangles, unit});
  }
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
                         {"recipe", recipe},
                         {"roots", Json::list(index.roots(), root_json)},
                         {"skipped_files", Json::list(index.skipped(), skipped_json)}});
}

void print_index_info(Console& console, const Index& index, Format format) {
  if (format == Format::kJson) return print_index_json(console, index);
  Table::print_record(console, format, {"models", "skipped", "recipe"},
                      {index.size(), index.skipped().size(), index.recipe().name});
  if (format == Format::kCsv) return;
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
    const Mesh mesh = about_file(target, [&] { return Mesh(target); });
    print_mesh_info(console, mesh.info(), format);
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
