// The command that matches two meshes.
#include <fmt/format.h>

#include <algorithm>

#include "host/commands/json_lists.h"
#include "host/commands/page.h"
#include "host/io/about_file.h"
#include "host/io/file.h"
#include "shapedex/error.h"
#include "shapedex/match.h"

namespace shapedex::commands {
namespace {

void print_json(Console& console, const Match& found) {
  std::vector<std::string> pairs;
  for (const auto& [a, b, cost, weight] : found.correspondences) {
    pairs.push_back(json_object({"a", "b", "cost", "weight"},
                                {json_list(a), json_list(b), json_text(cost), json_text(weight)}));
  }
  console.print(
      json_object({"cost", "aligned_cost", "transform", "scale", "mirrored", "residual",
                   "largest_residual", "affine", "affine_residual", "correspondences"},
                  {json_text(static_cast<float>(found.cost)),
                   json_text(static_cast<float>(found.aligned_cost)), json_matrix(found.transform),
                   json_text(found.scale), json_text(found.mirrored), json_text(found.residual),
                   json_text(found.largest_residual), json_matrix(found.affine),
                   json_text(found.affine_residual), json_list(pairs)}) +
      '\n');
}

void print_summary(Console& console, const Match& found) {
  Table::print_record(
      console, Format::kTable,
      {"cost", "aligned_cost", "correspondences", "scale", "mirrored", "residual",
       "largest_residual", "affine_residual"},
      {found.cost, found.aligned_cost, found.correspondences.size(), found.scale, found.mirrored,
       found.residual, found.largest_residual, found.affine_residual});
  for (const auto& [name, matrix] :
       {std::pair{"transform", found.transform}, std::pair{"affine", found.affine}}) {
    console.print(fmt::format("\n{}\n", name));
    console.print(matrix_lines(matrix));
  }
  console.print("\n");
}

void print_correspondences(Console& console, const Match& found, Format format) {
  Table table(console, format, {"a_x", "a_y", "a_z", "b_x", "b_y", "b_z", "cost", "weight"});
  for (const auto& [a, b, cost, weight] : found.correspondences)
    table.add({a[0], a[1], a[2], b[0], b[1], b[2], cost, weight});
  table.finish();
}

}  // namespace

std::array<Mesh, 2> read_two_meshes(const Arguments& arguments,
                                    std::initializer_list<fs::path> outputs) {
  // An input may well be what an earlier run wrote.
  std::vector<fs::path> taken;
  for (const fs::path& input : arguments.paths)
    taken.push_back(fs::weakly_canonical(fs::absolute(input)));
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    const fs::path place = fs::weakly_canonical(fs::absolute(output));
    if (std::ranges::count(taken, place) > 0)
      throw UsageError(
          fmt::format("{} is named twice; each output needs its own file", output.string()));
    taken.push_back(place);
  }
  const auto read = [](const fs::path& file) {
    return about_file(file, [&] { return Mesh(file); });
  };
  return {read(arguments.paths[0]), read(arguments.paths[1])};
}

MatchRequest match_request_of(const Arguments& arguments) {
  if (arguments.paths.size() != 2) throw UsageError("a match takes two meshes");
  MatchRequest request;
  if (const std::optional<Recipe> recipe = named_recipe(arguments)) {
    if (!recipe->contexts)
      throw UsageError(fmt::format("the recipe '{}' has no shape contexts", recipe->name));
    request.contexts = *recipe->contexts;
  }
  const MatchArguments& own = arguments.match;
  for (const auto& change : own.changes) change(request.contexts);
  request.contexts.matching = arguments.metric.matching.value_or(request.contexts.matching);
  request.contexts.frame = own.frame.value_or(request.contexts.frame);
  request.contexts.outlier_cost = own.outlier_cost.value_or(request.contexts.outlier_cost);
  if (!own.samples.empty()) request.contexts.samples = own.samples[0];
  if (own.samples.size() > 1) request.samples_b = own.samples[1];
  if (!own.seeds.empty()) request.contexts.seed = own.seeds[0];
  if (own.seeds.size() > 1) request.seed_b = own.seeds[1];
  request.distinguish_mirrors = arguments.metric.distinguish_mirrors;
  return request;
}

int run_match(Arguments& arguments, Console& console) {
  const MatchRequest request = match_request_of(arguments);
  Page page(arguments, "Match");
  const MatchArguments& own = arguments.match;
  if (!own.aligned.empty()) check_aligned_destination(own.aligned);
  if (!own.lines.empty()) check_lines_destination(own.lines);
  const auto [a, b] = read_two_meshes(arguments, {own.aligned, own.lines});
  const Match found = match(a, b, request, arguments.options);
  if (!arguments.match.aligned.empty()) write_aligned(b, found, arguments.match.aligned);
  if (!arguments.match.lines.empty()) write_correspondence_lines(found, arguments.match.lines);

  if (arguments.format == Format::kTable) print_summary(console, found);
  if (arguments.format == Format::kJson) {
    print_json(console, found);
  } else {
    print_correspondences(console, found, arguments.format);
  }
  if (page.is_wanted())
    page->add_match(page.title(), {arguments.paths[0], arguments.paths[1]}, a, b, found);
  return page.finish(console);
}

}  // namespace shapedex::commands
