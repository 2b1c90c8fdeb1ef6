// Each command's options and help.
#include <algorithm>
#include <cmath>

#include "host/commands/shared_options.h"
#include "host/io/text.h"

namespace shapedex::commands {
namespace {

using Commands = std::vector<Command>;

Commands building_commands() {
  const Option files = paths_argument("paths", "PATH", "Files, archives and folders");
  return {
      {"index", "Create or update an index from mesh files and folders", "models/ -o models.idx",
       run_index,
       joined(
           files, output_option("DB", "The index, a folder").required(), recipe_options(),
           text("from-list", "FILE",
                "Also the paths in this file, one to a line; - reads standard input",
                FIELD(from_list))
               .as(Option::kInput),
           texts("exclude", "GLOB", "Leave out the files and folders that match; may be repeated",
                 FIELD(index.exclude)),
           flag("prune", "Drop the models under PATH whose files are gone", FIELD(index.prune)),
           flag("force", "Prune even what looks like an unplugged drive", FIELD(index.force))
               .needing("prune"),
           text("alias", "NAME",
                "Start this folder's model names with NAME, or point a known NAME at it",
                FIELD(index.alias)),
           Option{"shard", "I/N", "Take part I of N, for `merge`; count from 0 or from 1",
                  [](Arguments& a, const std::string& part) {
                    std::tie(a.index.shard, a.index.shards) = part_of_many(part);
                  }},
           format_option(), device_options())},
      {"calibrate", "Fit a recipe's ranges and bandwidths to a collection",
       "models/ -o recipe.toml", run_calibrate,
       joined(files.required(),
              output_option("FILE", "Where the recipe goes (default: standard output)"),
              recipe_options(), device_options())},
      {"merge", "Join indexes that share a recipe", "part1.idx part2.idx -o all.idx", run_merge,
       joined(paths_argument("parts", "DB", "The parts").required(),
              output_option("DB", "The index to create or add to").required(), resource_options())},
      {"export", "Write descriptors, keys, poses and names for NumPy", "models.idx -o arrays/",
       run_export,
       joined(index_argument(),
              output_option("FOLDER", "A new folder, or an earlier export").required(),
              resource_options())}};
}

Option approximate_option() {
  return flag("approximate", "Compare only models with near keys: for large collections",
              FIELD(approximate));
}

// The first `count` of the three words.
Option allow_option(std::size_t count, std::string help) {
  constexpr std::array<std::string_view, 3> kWords{"scaled", "mirrored", "changed"};
  constexpr std::array kFlags{&DuplicateRequest::allow_scaled, &DuplicateRequest::allow_mirrored,
                              &DuplicateRequest::allow_changed};
  const Option word = one_of("allow", {kWords.begin(), kWords.begin() + count}, "",
                             [=](Arguments& a, std::size_t i) { a.duplicates.*kFlags[i] = true; });
  std::string value_text = word.value_text;
  std::ranges::replace(value_text, '|', ',');
  return {"allow", std::move(value_text), std::move(help),
          [word](Arguments& a, const std::string& list) {
            for (const std::string& one : comma_separated(list)) word.set(a, one);
          },
          Option::kRepeated};
}

void set_tolerance(Arguments& a, const std::string& text) {
  const auto before = [&](std::string_view ending) {
    return trimmed(std::string_view(text).substr(0, text.size() - ending.size()));
  };
  constexpr std::pair<std::string_view, double> kUnits[]{
      {"mm", 1}, {"cm", 10}, {"um", 1e-3}, {"µm", 1e-3}, {"m", 1000}, {"in", 25.4}, {"ft", 304.8}};
  for (const auto& [unit, millimetres] : kUnits) {
    if (!ascii_lower(text).ends_with(unit)) continue;
    a.duplicates.tolerance_mm =
        millimetres * number_of(before(unit), 1e-3 / millimetres, 1e6 / millimetres);
    return;
  }
  try {
    a.duplicates.tolerance =
        text.ends_with('%') ? number_of(before("%"), 0.01, 10) / 100 : number_of(text, 1e-4, 0.1);
  } catch (const UsageError& error) {
    throw UsageError(std::string(error.what()) + "; write a share as 0.5%, or a length as 0.05mm");
  }
}

Commands copy_commands() {
  Option against = against_option();
  against.value_text = "DB2|MESH";
  against.help = "Compare with this index, or with a file, archive or folder that is in none";
  return {
      {"duplicates", "List the copies and changed versions in a collection, or across two",
       "models.idx --prefer newest --html duplicates.html", run_duplicates,
       joined(index_argument(), against,
              Option{"tolerance", "SHARE|LENGTH",
                     "How close a changed version is: 0.5% of the diameter (the default), 0.05mm",
                     set_tolerance},
              allow_option(3, "Group these pairs too, instead of only listing them"),
              texts("prefer", "newest|oldest|GLOB", "The file of a group to keep; may be repeated",
                    FIELD(duplicates.prefer)),
              flag("redundant", "Print only the paths that are safe to remove",
                   FIELD(copies.redundant)),
              flag("null", "End each path with a NUL, for xargs -0", FIELD(copies.null))
                  .needing("redundant"),
              text("leak-check", "FOLDER",
                   "DB is a test set and DB2 the training set: write the clean list and suspects",
                   FIELD(copies.leak_check))
                  .as(Option::kOutput)
                  .needing("against"),
              unit_option(), html_option(), title_option(), format_option().excluding("redundant"),
              resource_options())},
      {"diff", "Show where two versions of a part differ", "old.stl new.stl --html diff.html",
       run_diff,
       joined(paths_argument("meshes", "A B", "The old mesh and the new one").required(),
              allow_option(2, "Also scale or mirror B, if that fits better"),
              text("coloured", "FILE", "Write the changes, coloured by gap: .ply or .glb",
                   FIELD(copies.coloured))
                  .as(Option::kOutput),
              unit_option(), html_option(), title_option(), format_option(), resource_options())}};
}

Commands comparing_commands() {
  return {
      {"query", "Find the models nearest to some meshes", "models.idx part.stl -k 5", run_query,
       joined(index_argument(), paths_argument("meshes", "MESH", "Mesh files").required(),
              search_options())},
      {"neighbors", "Find the nearest models to every model", "models.idx -k 5 --format csv",
       run_neighbors,
       joined(index_argument(), against_option(), approximate_option(), search_options())},
      {"matrix", "Write the distance between every two models", "models.idx -o distances.npy",
       run_matrix,
       joined(index_argument(), output_option("OUT", "A .npy, .matrix or .csv file").required(),
              against_option(),
              text("labels", "FILE", "Take the rows, and their order, from a .cla or .csv file",
                   FIELD(benchmark.labels.file))
                  .as(Option::kInput),
              metric_options())},
      {"classify", "Label meshes from an index whose classes are known",
       "models.idx part.stl --labels classes.csv", run_classify,
       joined(index_argument(),
              paths_argument("meshes", "MESH|DB2", "Mesh files, or an index of them").required(),
              label_options(),
              choice<ClassifyBy>(
                  "method", {"neighbors", "means"},
                  "A vote of the nearest models (the default), or the nearest class average",
                  FIELD(method)),
              k_option("How many models or class averages vote (default: 10)"), format_option(),
              metric_options())}};
}

Option weights_option(std::string name,
                      std::optional<ShapeContexts::Weights> ShapeContexts::*member,
                      std::string help) {
  return {std::move(name), "X,Y,Z|auto", std::move(help),
          [member](Arguments& a, const std::string& list) {
            std::optional<ShapeContexts::Weights> weights;
            if (list != "auto") {
              const std::vector<std::string> numbers = comma_separated(list);
              if (numbers.size() != 3)
                throw UsageError("expected three numbers such as 2,1,1, or auto");
              weights.emplace();
              for (int i = 0; i < 3; ++i) (*weights)[i] = number_of(numbers[i], 0, HUGE_VAL);
            }
            a.match.changes.emplace_back([=](ShapeContexts& own) { own.*member = weights; });
          }};
}

Option one_or_two(std::string name, std::vector<int> MatchArguments::*member, std::string help) {
  return {std::move(name), "N[,M]", std::move(help),
          [member](Arguments& a, const std::string& list) {
            for (const std::string& number : comma_separated(list))
              (a.match.*member).push_back(whole_number_of(number, INT32_MIN, INT32_MAX));
            if ((a.match.*member).size() > 2) throw UsageError("expected one number or two");
          }};
}

Command match_command() {
  return {
      "match", "Find correspondences between two meshes, and lay B on A",
      "a.stl b.obj --aligned b-on-a.ply", run_match,
      joined(
          paths_argument("meshes", "A B", "Two mesh files").required(),
          text("aligned", "FILE", "Write B, moved onto A: .obj, .ply, .off or .stl",
               FIELD(match.aligned))
              .as(Option::kOutput),
          text("lines", "FILE", "Write the correspondences as lines: .obj or .ply",
               FIELD(match.lines))
              .as(Option::kOutput),
          flag("distinguish-mirrors", "Never mirror B", FIELD(metric.distinguish_mirrors)),
          recipe_options(),
          one_or_two("samples", &MatchArguments::samples,
                     "On both meshes, or on each (default: 100)"),
          one_or_two("seed", &MatchArguments::seeds,
                     "For the samples of both, or of each (default: 1)"),
          matching_option(),
          choice<ContextFrame>("frame", {"principal", "file", "centre"},
                               "The axes of each histogram (default: principal)",
                               FIELD(match.frame)),
          weights_option("alpha", &ShapeContexts::alpha, "Weights of A's axes (default: auto)"),
          weights_option("beta", &ShapeContexts::beta, "Weights of B's axes (default: as --alpha)"),
          weights_option("gamma", &ShapeContexts::gamma,
                         "Weights of shape, appearance and position (default: 1,0,0)"),
          Option{"outlier-cost", "C",
                 "A sample that would cost more gets no partner (default: 0.6)",
                 [](Arguments& a, const std::string& cost) {
                   a.match.outlier_cost = number_of(cost, 0, HUGE_VAL);
                 }},
          html_option(), title_option(), format_option(), device_options())};
}

Option sample_option(std::string help) {
  return {"sample", "N", std::move(help), [](Arguments& a, const std::string& n) {
            a.benchmark.sample = whole_number_of(n, 1, INT64_MAX);
          }};
}

Commands scoring_commands() {
  const Option sources =
      texts("collection", "DB|MATRIX",
            "An index, or distances or embeddings in a .npy, .matrix, .csv or .txt file",
            FIELD(eval.sources))
          .as(Option::kIndex)
          .positional()
          .required();
  Option source = sources;
  source.form = Option::kValue;
  return {
      {"eval", "Score retrieval against known classes, and compare methods",
       "psb.idx --labels train.cla", run_eval,
       joined(
           sources, benchmark_options(),
           flag("macro", "Average over classes instead of over queries", FIELD(eval.macro)),
           choice<ScoreTable>("show", {"scores", "summary", "classes", "queries", "curve", "gains"},
                              "The table to print (default: scores)", FIELD(eval.table)),
           Option{"bootstrap", "N", "Add 95% intervals from N resamples, such as 1000",
                  [](Arguments& a, const std::string& n) {
                    a.eval.resamples = whole_number_of(n, 40, 1'000'000);
                  }},
           Option{"fold", "I/N", "Take as queries every Nth class, from class I; count from 0",
                  [](Arguments& a, const std::string& part) {
                    std::tie(a.benchmark.fold, a.benchmark.folds) = part_of_many(part);
                  }},
           sample_option("Score at most N queries, evenly spread"), matrix_options(),
           fusion_options(), html_option(), title_option(), format_option(), metric_options())},
      {"rank", "Write a ranked list for each query, as SHREC tracks ask",
       "queries.idx --against targets.idx -o lists/", run_rank,
       joined(source, output_option("FOLDER", "A new folder, or earlier lists").required(),
              choice<ListStyle>("style", {"plain", "headed", "distance-first", "shapenet"},
                                "The form of a list (default: plain)", FIELD(eval.list_style)),
              k_option("The length of a list (default: all targets)"), benchmark_options(),
              matrix_options(), fusion_options(), metric_options())},
      {"sensitivity", "Measure how resolution, noise or rotation moves a descriptor",
       "sphere --vary noise --preset paper", run_sensitivity,
       joined(choice<Solid>("solid", {"cone", "sphere", "cylinder"}, "The shape to generate",
                            FIELD(sensitivity.solid))
                  .positional()
                  .required(),
              choice<Nuisance>("vary", {"resolution", "noise", "rotation", "samples"},
                               "What changes", FIELD(sensitivity.nuisance))
                  .required(),
              Option{"levels", "LIST", "Segments, shares of the diagonal, degrees, or samples",
                     [](Arguments& a, const std::string& list) {
                       for (const std::string& level : comma_separated(list))
                         a.sensitivity.levels.push_back(number_of(level, 0, HUGE_VAL));
                     }},
              Option{"trials", "N", "Random copies at each level (default: 5)",
                     [](Arguments& a, const std::string& n) {
                       a.sensitivity.trials = whole_number_of(n, 1, 10'000);
                     }},
              recipe_options(), html_option(), title_option(), format_option(), device_options())},
      {"report", "Write pages with each model's neighbours, the duplicates and the skipped files",
       "models.idx -o report/", run_report,
       joined(index_argument(),
              output_option("FOLDER", "A new folder or an earlier report; or one .html file")
                  .required(),
              title_option(), k_option("How many neighbours (default: 10)"), benchmark_options(),
              flag("classes", "Take the first folders as classes, and score them; labels imply it",
                   FIELD(report.classes)),
              flag("no-classes", "Neither show classes nor score them, whatever else asks for it",
                   FIELD(report.no_classes)),
              sample_option("Score at most N queries (default: fewer as the index grows)"),
              flag("duplicates", "Find duplicates: the default, unless a job has a step for them",
                   FIELD(report.duplicates)),
              Option{"no-duplicates", "", "Do not look for duplicates",
                     [](Arguments& a, const std::string&) { a.report.duplicates = false; },
                     Option::kFlag}
                  .excluding("duplicates"),
              approximate_option(),
              flag("exact", "Search exactly, even among over 20,000 models", FIELD(report.exact))
                  .excluding("approximate"),
              metric_options())}};
}

Commands inspecting_commands() {
  return {
      {"info", "Describe an index or a mesh", "part.stl --format json", run_info,
       joined(text("target", "DB|MESH", "An index or a mesh file", FIELD(target))
                  .positional()
                  .required(),
              format_option())},
      {"verify", "Check the fast kernels on your meshes, or an index for damage", "models/",
       run_verify,
       joined(paths_argument("paths", "DB|PATH", "An index, or mesh files and folders").required(),
              Option{"sample", "N", "Check the kernels on at most this many meshes (default: 20)",
                     [](Arguments& a, const std::string& n) {
                       a.sample = whole_number_of(n, 0, INT64_MAX);
                     }},
              recipe_options(), format_option(), device_options())},
      {"devices", "List the processor and the GPUs", "--format json", run_devices,
       joined(format_option())}};
}

}  // namespace

std::span<const Command> single_commands() {
  static const Commands all = [] {
    Commands list;
    for (const Commands& some :
         {building_commands(), comparing_commands(), copy_commands(), Commands{match_command()},
          scoring_commands(), inspecting_commands()})
      list.insert(list.end(), some.begin(), some.end());
    return list;
  }();
  return all;
}

}  // namespace shapedex::commands
