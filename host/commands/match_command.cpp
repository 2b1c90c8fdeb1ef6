// The command that matches two meshes.
#include <fmt/format.h>

#include "host/commands/page.h"
#include "host/commands/scan_table.h"

namespace shapedex::commands {
namespace {

void print_json(Console& console, const Match& found) {
  const auto pair_json = [](const Correspondence& pair) {
    return Json::object(
        {{"a", pair.a}, {"b", pair.b}, {"cost", pair.cost}, {"weight", pair.weight}});
  };
  print_object(console, {{"cost", static_cast<float>(found.cost)},
                         {"aligned_cost", static_cast<float>(found.aligned_cost)},
                         {"transform", found.transform},
                         {"scale", found.scale},
                         {"mirrored", found.mirrored},
                         {"residual", found.residual},
                         {"largest_residual", found.largest_residual},
                         {"affine", found.affine},
                         {"affine_residual", found.affine_residual},
                         {"correspondences", Json::list(found.correspondences, pair_json)}});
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

struct MatchCommand final : Command {
  std::vector<fs::path> paths;
  MatchRequest request;
  PartialRequest partial;
  fs::path aligned, lines;

  OptionList declare() override {
    return {paths_argument("meshes", "A B", "Two mesh files", paths).required(),
            path(Option::kOutput, "aligned", "FILE",
                 "Write B, moved onto A: .obj, .ply, .off or .stl", aligned),
            path(Option::kOutput, "lines", "FILE",
                 "Write the correspondences as lines: .obj or .ply", lines),
            match_options(request),
            partial_options(partial),
            model_unit_option(partial),
            page_options(),
            device_options(options)};
  }

  int run(Console& console) override {
    check({});
    Page page(*this);
    if (!aligned.empty()) check_aligned_destination(aligned);
    if (!lines.empty()) check_lines_destination(lines);
    const auto [a, b] = read_two_meshes(paths, {aligned, lines});
    if (partial.takes(b)) return run_partial(a, b, page, console);
    const Match found = match(a, b, request, options);
    if (!aligned.empty()) write_aligned(b, found, aligned);
    if (!lines.empty()) write_correspondence_lines(found, lines);

    if (format == Format::kTable) print_summary(console, found);
    if (format == Format::kJson) {
      print_json(console, found);
    } else {
      print_correspondences(console, found, format);
    }
    if (page.is_wanted()) page->add_match(title, {paths[0], paths[1]}, a, b, found);
    return page.finish(console);
  }

  int run_partial(const Mesh& model, const Mesh& scan, Page& page, Console& console) {
    if (!lines.empty()) throw UsageError("a partial match has no correspondences to draw as lines");
    const ScanFit fit = match_partial(model, scan, partial.scan, options);
    Match laid{};
    laid.transform = fit.transform;
    if (!aligned.empty()) write_aligned(scan, laid, aligned);
    print_fit(console, format, fit, partial.scan);
    if (page.is_wanted()) {
      Options quiet = options;
      quiet.note = {};
      page->add_diff(title, {paths[0], paths[1]}, diff_scan(model, scan, partial.scan, quiet));
    }
    return page.finish(console);
  }

  void use_recipe(const Recipe& recipe) override { request.contexts = contexts_of(recipe); }
  void check(const IsPending& /*is_pending*/) const override {
    if (paths.size() != 2) throw UsageError("a match takes two meshes");
  }
};

}  // namespace

CommandType match_command() {
  return {"match",
          "Find correspondences between two meshes, and lay B on A",
          "a.stl b.obj --aligned b-on-a.ply",
          make_command<MatchCommand>,
          CommandType::kStepWithNamedRecipeOnly,
          "Match"};
}

}  // namespace shapedex::commands
