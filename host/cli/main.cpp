// The command line's grammar and help.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>

#include "host/cli/commands.h"
#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex::cli {
namespace {

using Command = int (*)(Arguments&, Console&);

std::uint64_t bytes_of_size(const std::string& text) {
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::string unit =
      ascii_lower(trimmed({std::from_chars(text.data(), end, count).ptr, end}));
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool is_unit = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (is_unit && count >= 1 && count < 1e18) return static_cast<std::uint64_t>(count);
    count *= 1024;
  }
  throw CLI::ValidationError("--memory", "expected a size such as 512M or 1.5G");
}

std::array<double, 3> three_numbers(const char* option, const std::string& text) {
  std::array<double, 3> numbers{};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (double& number : numbers) {
    const auto [stop, error] = std::from_chars(next, end, number);
    if (error != std::errc() || (&number == &numbers.back() ? stop != end : *stop != ','))
      throw CLI::ValidationError(option, "expected three numbers such as 2,1,1, or auto");
    next = stop + 1;
  }
  return numbers;
}

class Grammar {
 public:
  explicit Grammar(Arguments& arguments) : a_(arguments) {
    app_.set_version_flag("--version", "shapedex " SHAPEDEX_VERSION);
    app_.require_subcommand(1);
    app_.get_formatter()->column_width(30);
    app_.footer(
        "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some files were skipped.\n"
        "`shapedex COMMAND --help` gives a command's options and an example.");
    add_building_commands();
    add_duplicates_command();
    add_comparing_commands();
    add_match_command();
    add_inspecting_commands();
  }

  /// The command to run, or the exit status if there is none.
  std::variant<Command, int> parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      return chosen_;
    } catch (const CLI::ParseError& error) {
      if (app_.get_subcommands().empty() && error.get_exit_code() != 0) {
        if (argc > 1) fmt::print(stderr, "'{}' is not a command.\n\n", printable(argv[1]));
        fmt::print(stderr, "{}", app_.help());
        return kWrongUsage;
      }
      return app_.exit(error) == 0 ? kDone : kWrongUsage;
    }
  }

 private:
  CLI::App* command(const char* name, const char* summary, const char* example, Command run) {
    return app_.add_subcommand(name, summary)
        ->footer(fmt::format("Example: shapedex {} {}", name, example))
        ->callback([this, run] { chosen_ = run; });
  }

  template <class T>
  static CLI::Option* add_choice(CLI::App* app, const char* name, T& value,
                                 std::vector<std::pair<std::string, T>> choices, const char* help) {
    std::vector<std::string> words;
    for (const auto& choice : choices) words.push_back(choice.first);
    return app
        ->add_option_function<std::string>(
            name,
            [&value, choices](const std::string& word) {
              for (const auto& choice : choices) {
                if (choice.first == word) value = choice.second;
              }
            },
            help)
        ->check(CLI::IsMember(words))
        ->option_text(fmt::format("{}", fmt::join(words, "|")));
  }

  static CLI::Option* add_assumed_unit(CLI::App* app, double& metres) {
    return add_choice(app, "--assume-unit", metres,
                      {{"mm", 0.001}, {"cm", 0.01}, {"m", 1}, {"in", 0.0254}, {"ft", 0.3048}},
                      "The unit of files that declare none, such as STL (default: mm)");
  }

  void add_format(CLI::App* app) {
    add_choice(app, "--format", a_.format,
               {{"table", Format::kTable}, {"csv", Format::kCsv}, {"json", Format::kJson}},
               "How results are printed (default: table)");
  }

  void add_resources(CLI::App* app) {
    app->add_option("--threads", a_.options.threads,
                    "Use at most this many threads (default: all cores)")
        ->check(CLI::Range(1, 1 << 20))
        ->option_text("N");
    app->add_option_function<std::string>(
           "--memory", [this](const std::string& text) { a_.options.memory = bytes_of_size(text); },
           "Memory to stay within, such as 2G (default: 4G, or half of the machine's)")
        ->option_text("SIZE");
  }

  void add_device(CLI::App* app) {
    add_choice(app, "--device", a_.options.device,
               {{"auto", Device::kAuto}, {"cpu", Device::kCpu}, {"cuda", Device::kCuda}},
               "auto takes a GPU if the job is large enough to repay starting it");
    add_resources(app);
  }

  void add_recipe(CLI::App* app) {
    auto* preset = app->add_option(
        "--preset", a_.preset,
        fmt::format("A built-in recipe: {}", fmt::join(Recipe::preset_names(), ", ")));
    preset->option_text("NAME");
    app->add_option("--config", a_.config, "A recipe in TOML")
        ->excludes(preset)
        ->option_text("FILE");
  }

  void add_matching(CLI::App* app) {
    add_choice(app, "--matching", a_.metric.matching,
               {{"hard", Matching::kHard},
                {"soft", Matching::kSoft},
                {"representative", Matching::kRepresentative}},
               "How shape contexts are matched (default: as in the recipe)");
  }

  Shortlist& shortlist() {
    return a_.metric.shortlist ? *a_.metric.shortlist : a_.metric.shortlist.emplace();
  }

  void set_shortlist(const std::string& text) {
    const bool is_share = text.ends_with('%');
    const char* const end = text.data() + text.size() - (is_share ? 1 : 0);
    const auto [stop, error] = is_share ? std::from_chars(text.data(), end, shortlist().share)
                                        : std::from_chars(text.data(), end, shortlist().models);
    if (error != std::errc() || stop != end)
      throw CLI::ValidationError("--shortlist",
                                 "expected a count such as 100, or a share such as 10%");
    shortlist().share /= 100;
  }

  void add_shortlist(CLI::App* app) {
    auto* size = app->add_option_function<std::string>(
        "--shortlist", [this](const std::string& text) { set_shortlist(text); },
        "Match shape contexts only with this many of the nearest models");
    size->option_text("N|P%");
    app->add_option_function<std::vector<std::string>>(
           "--shortlist-by", [this](const std::vector<std::string>& by) { shortlist().by = by; },
           "The channels that pick them, or `representatives` (default: all channels)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs(size)
        ->option_text("LIST");
  }

  void add_metric(CLI::App* app) {
    app->add_option("--channels", a_.metric.channels, "Compare only these channels, such as R,T")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->option_text("LIST");
    add_choice(app, "--metric", a_.metric.invariant, {{"inv-l1", true}, {"l1", false}},
               "inv-l1 (the default) tries all 48 axis swaps and mirrorings");
    app->add_flag("--distinguish-mirrors", a_.metric.distinguish_mirrors,
                  "Treat mirror images as different: try only the 24 rotations");
    auto* size = app->add_option("--size-weight", a_.metric.size_weight,
                                 "Add W to a distance for each doubling in size (default: 0)");
    size->option_text("W");
    add_assumed_unit(app, a_.metric.assumed_metres_per_unit)->needs(size);
    app->add_flag("--rerank", a_.metric.rerank,
                  "Bring forward the models that chains of close neighbours lead to");
    add_matching(app);
    add_shortlist(app);
    add_device(app);
  }

  void add_k(CLI::App* app, const char* help) {
    app->add_option_function<std::int64_t>(
           "-k", [this](std::int64_t k) { a_.k = std::max<std::int64_t>(k, 0); }, help)
        ->option_text("N");
  }

  void add_labels(CLI::App* app) {
    auto* labels = app->add_option(
        "--labels", a_.labels.file,
        "A .cla or .csv file (default: a class is the first folder below the root)");
    labels->option_text("FILE");
    app->add_option("--label-pattern", a_.labels.pattern,
                    "Its first group, found in a model's name, is the class")
        ->excludes(labels)
        ->option_text("REGEX");
  }

  void add_search(CLI::App* app) {
    add_k(app, "How many neighbours (default: 10)");
    app->add_option_function<float>(
           "--radius", [this](float radius) { a_.radius = radius; },
           "All neighbours within this distance, or with -k the nearest of them")
        ->option_text("R");
    add_format(app);
    add_metric(app);
  }

  void add_index(CLI::App* app) {
    app->add_option("DB", a_.target, "The index")->required()->option_text(" ");
  }

  void add_against(CLI::App* app) {
    app->add_option("--against", a_.against, "Compare with this index instead of DB itself")
        ->option_text("DB2");
  }

  void set_shard(const std::string& text) {
    unsigned part = 0;
    unsigned parts = 0;
    const char* end = text.data() + text.size();
    const auto first = std::from_chars(text.data(), end, part);
    const bool is_fraction = first.ec == std::errc() && *first.ptr == '/' &&
                             std::from_chars(first.ptr + 1, end, parts).ptr == end;
    if (!is_fraction || parts == 0 || part > parts)
      throw CLI::ValidationError("--shard", "expected I/N, with I at most N");
    a_.index.shard = part % parts;
    a_.index.shards = parts;
  }

  void add_building_commands() {
    auto* index = command("index", "Create or update an index from mesh files and folders",
                          "models/ -o models.idx", run_index);
    index->add_option("PATH", a_.paths, "Files, archives and folders")->option_text("...");
    index->add_option("-o,--output", a_.output, "The index, a folder")
        ->required()
        ->option_text("DB");
    add_recipe(index);
    index
        ->add_option("--from-list", a_.from_list,
                     "Also the paths in this file, one to a line; - reads standard input")
        ->option_text("FILE");
    index
        ->add_option("--exclude", a_.index.exclude,
                     "Leave out the files and folders that match; may be repeated")
        ->allow_extra_args(false)
        ->option_text("GLOB");
    auto* prune = index->add_flag("--prune", a_.index.prune,
                                  "Drop the models under PATH whose files are gone");
    index->add_flag("--force", a_.index.force, "Prune even what looks like an unplugged drive")
        ->needs(prune);
    index
        ->add_option("--alias", a_.index.alias,
                     "Start this folder's model names with NAME, or point a known NAME at it")
        ->option_text("NAME");
    index
        ->add_option_function<std::string>(
            "--shard", [this](const std::string& text) { set_shard(text); },
            "Take part I of N, for `merge`; count from 0 or from 1")
        ->option_text("I/N");
    add_format(index);
    add_device(index);

    auto* calibrate = command("calibrate", "Fit a recipe's ranges and bandwidths to a collection",
                              "models/ -o recipe.toml", run_calibrate);
    calibrate->add_option("PATH", a_.paths, "Files, archives and folders")
        ->required()
        ->option_text("...");
    calibrate
        ->add_option("-o,--output", a_.output, "Where the recipe goes (default: standard output)")
        ->option_text("FILE");
    add_recipe(calibrate);
    add_device(calibrate);

    auto* merge = command("merge", "Join indexes that share a recipe",
                          "part1.idx part2.idx -o all.idx", run_merge);
    merge->add_option("DB", a_.paths, "The parts")->required()->option_text("...");
    merge->add_option("-o,--output", a_.output, "The index to create or add to")
        ->required()
        ->option_text("DB");
    add_resources(merge);

    auto* arrays = command("export", "Write descriptors, keys, poses and names for NumPy",
                           "models.idx -o arrays/", run_export);
    add_index(arrays);
    arrays->add_option("-o,--output", a_.output, "A new folder, or an earlier export")
        ->required()
        ->option_text("FOLDER");
    add_resources(arrays);
  }

  void set_tolerance(const std::string& text) {
    const bool is_percentage = text.ends_with('%');
    const char* const end = text.data() + text.size() - (is_percentage ? 1 : 0);
    const auto [stop, error] = std::from_chars(text.data(), end, a_.duplicates.tolerance);
    if (error != std::errc() || stop != end)
      throw CLI::ValidationError("--tolerance", "expected a share such as 0.5% or 0.005");
    if (is_percentage) a_.duplicates.tolerance /= 100;
  }

  void add_duplicates_command() {
    auto* app = command("duplicates", "List the copies in a collection, or across two",
                        "train.idx --against test.idx --allow scaled,mirrored", run_duplicates);
    add_index(app);
    add_against(app);
    app->add_option_function<std::string>(
           "--tolerance", [this](const std::string& text) { set_tolerance(text); },
           "The largest deviation, over the diameter: 0.01% to 10% (default: 0.5%)")
        ->option_text("SHARE");
    const auto allow = [this](const std::vector<std::string>& kinds) {
      for (const std::string& kind : kinds)
        (kind == "scaled" ? a_.duplicates.allow_scaled : a_.duplicates.allow_mirrored) = true;
    };
    app->add_option_function<std::vector<std::string>>(
           "--allow", allow, "Group these copies too, instead of only listing them")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"scaled", "mirrored"}))
        ->option_text("scaled,mirrored");
    add_assumed_unit(app, a_.duplicates.assumed_metres_per_unit);
    add_format(app);
    add_resources(app);
  }

  void add_comparing_commands() {
    auto* query = command("query", "Find the models nearest to some meshes",
                          "models.idx part.stl -k 5", run_query);
    add_index(query);
    query->add_option("MESH", a_.paths, "Mesh files")->required()->option_text("...");
    add_search(query);

    auto* neighbors = command("neighbors", "Find the nearest models to every model",
                              "models.idx -k 5 --format csv", run_neighbors);
    add_index(neighbors);
    add_against(neighbors);
    neighbors->add_flag("--approximate", a_.approximate,
                        "Compare only models with near keys: for large collections");
    add_search(neighbors);

    auto* matrix = command("matrix", "Write the distance between every two models",
                           "models.idx -o distances.npy", run_matrix);
    add_index(matrix);
    matrix->add_option("-o,--output", a_.output, "A .npy, .matrix or .csv file")
        ->required()
        ->option_text("OUT");
    add_against(matrix);
    matrix
        ->add_option("--labels", a_.labels.file,
                     "Take the rows, and their order, from a .cla or .csv file")
        ->option_text("FILE");
    add_metric(matrix);

    auto* eval = command("eval", "Score retrieval against known classes",
                         "psb.idx --labels train.cla", run_eval);
    eval->add_option("DB|MATRIX", a_.target, "An index, or a .npy, .matrix or .csv file")
        ->required()
        ->option_text(" ");
    add_labels(eval);
    eval->add_flag("--macro", a_.macro, "Average over classes instead of over queries");
    add_format(eval);
    add_metric(eval);

    auto* classify = command("classify", "Label meshes from an index whose classes are known",
                             "models.idx part.stl --labels classes.csv", run_classify);
    add_index(classify);
    classify->add_option("MESH|DB2", a_.paths, "Mesh files, or an index of them")
        ->required()
        ->option_text("...");
    add_labels(classify);
    add_choice(classify, "--method", a_.method,
               {{"neighbors", ClassifyBy::kNeighbors}, {"means", ClassifyBy::kClassMeans}},
               "A vote of the nearest models (the default), or the nearest class average");
    add_k(classify, "How many models or class averages vote (default: 10)");
    add_format(classify);
    add_metric(classify);
  }

  void add_weights(CLI::App* app, const char* name,
                   std::optional<ShapeContexts::Weights> ShapeContexts::*member, const char* help) {
    const auto set = [=, this](const std::string& text) {
      std::optional<ShapeContexts::Weights> weights;
      if (text != "auto") weights = three_numbers(name, text);
      a_.match.changes.emplace_back([=](ShapeContexts& settings) { settings.*member = weights; });
    };
    app->add_option_function<std::string>(name, set, help)->option_text("X,Y,Z|auto");
  }

  void add_match_command() {
    auto* match = command("match", "Find correspondences between two meshes, and lay B on A",
                          "a.stl b.obj --aligned b-on-a.ply", run_match);
    MatchArguments& own = a_.match;
    match->add_option("A B", a_.paths, "Two mesh files")->required()->expected(2)->option_text(" ");
    match->add_option("--aligned", own.aligned, "Write B, moved onto A: .obj, .ply, .off or .stl")
        ->option_text("FILE");
    match->add_option("--lines", own.lines, "Write the correspondences as lines: .obj or .ply")
        ->option_text("FILE");
    match->add_flag("--distinguish-mirrors", a_.metric.distinguish_mirrors, "Never mirror B");
    add_recipe(match);
    for (const auto& [name, values, help] :
         {std::tuple{"--samples", &own.samples, "On both meshes, or on each (default: 100)"},
          std::tuple{"--seed", &own.seeds, "For the samples of both, or of each (default: 1)"}}) {
      match->add_option(name, *values, help)
          ->delimiter(',')
          ->expected(1, 2)
          ->allow_extra_args(false)
          ->option_text("N[,M]");
    }
    add_matching(match);
    add_choice(match, "--frame", own.frame,
               {{"principal", ContextFrame::kPrincipal},
                {"file", ContextFrame::kFile},
                {"centre", ContextFrame::kCentre}},
               "The axes of each histogram (default: principal)");
    add_weights(match, "--alpha", &ShapeContexts::alpha, "Weights of A's axes (default: auto)");
    add_weights(match, "--beta", &ShapeContexts::beta, "Weights of B's axes (default: as --alpha)");
    add_weights(match, "--gamma", &ShapeContexts::gamma,
                "Weights of shape, appearance and position (default: 1,0,0)");
    match
        ->add_option("--outlier-cost", own.outlier_cost,
                     "A sample that would cost more gets no partner (default: 0.6)")
        ->option_text("C");
    add_format(match);
    add_device(match);
  }

  void add_inspecting_commands() {
    auto* info = command("info", "Describe an index or a mesh", "part.stl --format json", run_info);
    info->add_option("DB|MESH", a_.target, "An index or a mesh file")->required()->option_text(" ");
    add_format(info);

    auto* verify =
        command("verify", "Check the fast kernels on your meshes, or an index for damage",
                "models/", run_verify);
    verify->add_option("DB|PATH", a_.paths, "An index, or mesh files and folders")
        ->required()
        ->option_text("...");
    verify
        ->add_option("--sample", a_.sample,
                     "Check the kernels on at most this many meshes (default: 20)")
        ->check(CLI::NonNegativeNumber)
        ->option_text("N");
    add_recipe(verify);
    add_format(verify);
    add_device(verify);

    add_format(command("devices", "List the processor and the GPUs", "--format json", run_devices));
  }

  Arguments& a_;
  CLI::App app_{"Turns collections of 3D meshes into shape descriptors, and compares them.",
                "shapedex"};
  Command chosen_ = nullptr;
};

int run(int argc, char** argv, Console& console) {
  Arguments arguments;
  const std::variant<Command, int> parsed = Grammar(arguments).parse(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  arguments.options.progress = [&](const Progress& progress) {
    console.show(progress);
    return interrupt_signal() == 0;
  };
  arguments.options.note = [&](std::string_view text) { console.say(text); };
  arguments.options.skipped = [&](std::string_view name, std::string_view cause) {
    console.say(fmt::format("skipped {}: {}", name, cause));
  };
  catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails like a full disk.
  const int status = std::get<Command>(parsed)(arguments, console);
  flush_output();
  return status;
}

}  // namespace
}  // namespace shapedex::cli

int main(int argc, char** argv) {
  using namespace shapedex::cli;
  Console console;
  try {
    return run(argc, argv, console);
  } catch (const shapedex::Cancelled&) {
    console.say("interrupted; `index` and `matrix` keep their work and carry on when run again");
    std::raise(interrupt_signal());  // So that a calling shell stops too.
  } catch (const shapedex::UsageError& error) {
    console.say(std::string("error: ") + error.what());
    return kWrongUsage;
  } catch (const std::bad_alloc&) {
    console.say("error: out of memory; try a smaller --memory");
  } catch (const std::exception& error) {
    console.say(std::string("error: ") + error.what());
  }
  return kFailed;
}
