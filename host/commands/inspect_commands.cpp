// Commands that only look.
#include <fmt/format.h>

#include <algorithm>

#include "host/commands/commands.h"
#include "host/commands/json_lists.h"
#include "host/io/about_file.h"
#include "shapedex/error.h"
#include "shapedex/verify.h"

namespace shapedex::commands {
namespace {

void print_mesh_info(Console& console, const MeshInfo& info, Format format) {
  const auto [x, y, z] = info.extent;
  const std::string unit = info.metres_per_unit > 0 ? fmt::format("{}", info.metres_per_unit) : "";
  if (format == Format::kJson) {
    console.print(
        json_object({"triangles", "area", "extent", "zero_area_triangles", "metres_per_unit"},
                    {json_text(info.triangles), json_text(info.area), json_list(info.extent),
                     json_text(info.zero_area_triangles), unit.empty() ? "null" : unit}) +
        '\n');
  } else {
    Table::print_record(console, format,
                        {"triangles", "area", "extent_x", "extent_y", "extent_z",
                         "zero_area_triangles", "metres_per_unit"},
                        {info.triangles, info.area, x, y, z, info.zero_area_triangles, unit});
  }
}

void print_index_json(Console& console, const Index& index) {
  std::vector<std::string> roots;
  for (const auto& [alias, path] : index.roots())
    roots.push_back(json_object({"alias", "path"}, {json_text(alias), json_text(path.native())}));
  std::vector<std::string> skipped;
  for (const auto& [name, cause] : index.skipped())
    skipped.push_back(json_object({"name", "cause"}, {json_text(name), json_text(cause)}));
  std::vector<std::string> channels;
  for (const Channel& channel : index.recipe().channels) {
    channels.push_back(json_object(
        {"name", "bins", "weight"},
        {json_text(channel.name), json_text(channel.bins()), json_text(channel.weight)}));
  }
  const std::string recipe = json_object(
      {"name", "channels", "toml"},
      {json_text(index.recipe().name), json_list(channels), json_text(index.recipe().toml())});
  console.print(json_object({"models", "skipped", "recipe", "roots", "skipped_files"},
                            {json_text(index.size()), json_text(skipped.size()), recipe,
                             json_list(roots), json_list(skipped)}) +
                '\n');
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
  console.print("\n" + index.recipe().toml());
  if (index.skipped().empty()) return;
  console.print("\n");
  Table skipped(console, format, {"skipped", "cause"});
  for (const auto& [name, cause] : index.skipped()) skipped.add({name, cause});
  skipped.finish();
}

}  // namespace

int run_info(Arguments& arguments, Console& console) {
  std::error_code error;
  if (std::filesystem::is_directory(arguments.target, error)) {
    print_index_info(console, Index(arguments.target), arguments.format);
    return kDone;
  }
  const Mesh mesh = about_file(arguments.target, [&] { return Mesh(arguments.target); });
  print_mesh_info(console, mesh.info(), arguments.format);
  return kDone;
}

int run_verify(Arguments& arguments, Console& console) {
  const bool is_index = std::any_of(arguments.paths.begin(), arguments.paths.end(), Index::exists);
  if (is_index && arguments.paths.size() > 1) throw UsageError("verify takes one index, or meshes");
  const std::optional<Recipe> recipe = named_recipe(arguments);
  if (is_index && recipe) throw UsageError("an index is verified with its own recipe");
  const Verification result =
      is_index ? verify_index(arguments.paths[0], arguments.sample, arguments.options)
               : verify_meshes(arguments.paths, recipe.value_or(Recipe::standard()),
                               arguments.sample, arguments.options);
  Table table(console, arguments.format, {"subject", "test", "worst", "limit", "passed", "where"});
  for (const Check& check : result.checks)
    table.add({check.subject, check.test, check.worst, check.limit, check.passed(), check.where});
  table.finish();
  const auto failed = std::count_if(result.checks.begin(), result.checks.end(),
                                    [](const Check& check) { return !check.passed(); });
  console.say(fmt::format("{} of {} checks failed, on {} meshes", failed, result.checks.size(),
                          result.models));
  return failed > 0 ? kFailed : result.skipped > 0 ? kSomeSkipped : kDone;
}

int run_devices(Arguments& arguments, Console& console) {
  Table table(console, arguments.format, {"device", "name", "usable", "detail"});
  for (const auto& [kind, name, usable, detail] : list_devices())
    table.add({kind, name, usable, detail});
  table.finish();
  return kDone;
}

}  // namespace shapedex::commands
