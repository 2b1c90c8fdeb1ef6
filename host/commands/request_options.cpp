#include "host/commands/request_options.h"

#include <fmt/format.h>

#include <charconv>

#include "host/io/text.h"

namespace shapedex::commands {

std::uint64_t bytes_of_size(const std::string& text) {
  if (text == "0") return 0;
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::string unit =
      ascii_lower(trimmed({std::from_chars(text.data(), end, count).ptr, end}));
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool is_unit = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (is_unit && count >= 1 && count < 1e18) return static_cast<std::uint64_t>(count);
    count *= 1024;
  }
  throw UsageError("expected a size such as 512M or 1.5G");
}

namespace {

Option unit_option(
    double& metres, std::string name = "assume-unit",
    std::string help = "The unit of files that declare none, such as STL (default: mm)") {
  return one_of(std::move(name), {"mm", "cm", "m", "in", "ft"}, std::move(help),
                [&](std::size_t unit) {
                  metres = std::array{0.001, 0.01, 1.0, 0.0254, 0.3048}[unit];
                });
}

template <class Field>
Option matching_option(Field& field) {
  return one_of("matching", {"hard", "soft", "representative"},
                "How shape contexts are matched (default: as in the recipe)",
                [&](std::size_t word) { field = static_cast<Matching>(word); });
}

OptionList shortlist_options(std::optional<Shortlist>& shortlist) {
  const auto own = [&]() -> Shortlist& { return shortlist ? *shortlist : shortlist.emplace(); };
  const auto set_size = [own](const std::string& size) {
    if (size.ends_with('%')) {
      own().share = number_of(size.substr(0, size.size() - 1), 0, 100) / 100;
    } else {
      own().models = whole_number_of(size, 1, INT64_MAX);
    }
  };
  return {
      Option{"shortlist", "N|P%", "Match shape contexts only with this many of the nearest models",
             Option::kWhole, set_size},
      Option{"shortlist-share", "", "Or with this share of them, from 0 to 1", Option::kNumber,
             [own](const std::string& share) { own().share = number_of(share, 0, 1); }}
          .only(kPython)
          .standing_for("shortlist"),
      Option{"shortlist-by", "LIST",
             "The channels that pick them, or `representatives` (default: all channels)",
             Option::kText, [own](const std::string& name) { own().by.push_back(name); }}
          .as(Option::kList)
          .needing("shortlist")};
}

// "200x200x180", in millimetres.
std::array<double, 3> box_of(std::string text) {
  text = ascii_lower(text);
  if (text.ends_with("mm")) text.resize(text.size() - 2);
  for (std::size_t sign = 0; (sign = text.find("×")) != std::string::npos;)
    text.replace(sign, std::string_view("×").size(), "x");
  if (text.find('x') == std::string::npos) std::ranges::replace(text, ',', 'x');
  if (std::ranges::count(text, 'x') != 2)
    throw UsageError("expected three sides in millimetres, such as 200x200x180");
  std::array<double, 3> sides{};
  std::string_view rest = text;
  for (double& side : sides) {
    const std::size_t end = std::min(rest.find('x'), rest.size());
    side = number_of(trimmed(rest.substr(0, end)), 1e-9, HUGE_VAL);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return sides;
}

OptionList filter_options(Filter& filter) {
  const auto set_share = [&](const std::string& share) {
    try {
      filter.size_within = share.ends_with('%')
                               ? number_of(trimmed(share.substr(0, share.size() - 1)), 0, 1e4) / 100
                               : number_of(share, 0, 1);
    } catch (const UsageError&) {
      throw UsageError("expected a share such as 10% or 0.1");
    }
  };
  return {
      text("under", "PATH", "Find only models in this folder; may be repeated", filter.under)
          .in_python("Find only models in these folders, given as paths or as the starts of names"),
      text("exclude", "GLOB", "Leave out the models that match; may be repeated", filter.exclude)
          .in_python("Globs for a name, a path or one part of it"),
      Option{"size-within", "SHARE",
             "Find only models whose sides are this close to the query's: 10%", Option::kNumber,
             set_share},
      Option{"fits", "XxYxZ", "Find only models that fit in this box, in millimetres: 200x200x180",
             Option::kBox, [&](const std::string& box) { filter.fits = box_of(box); }}};
}

// A share of the diameter, or a length.
OptionList tolerance_options(DuplicateRequest& request) {
  constexpr double kLeastShare = 1e-4, kMostShare = 0.1, kLeastMm = 1e-3, kMostMm = 1e6;
  const auto set = [&](const std::string& text) {
    const auto scaled = [&](std::string_view unit, double size, double least, double most) {
      return number_of(trimmed(text.substr(0, text.size() - unit.size())), least / size,
                       most / size);
    };
    constexpr std::pair<std::string_view, double> kUnits[]{{"mm", 1},    {"cm", 10},  {"um", 1e-3},
                                                           {"µm", 1e-3}, {"m", 1000}, {"in", 25.4},
                                                           {"ft", 304.8}};
    try {
      for (const auto& [unit, millimetres] : kUnits) {
        if (!ascii_lower(text).ends_with(unit)) continue;
        request.tolerance_mm = millimetres * scaled(unit, millimetres, kLeastMm, kMostMm);
        return;
      }
      request.tolerance = text.ends_with('%') ? scaled("%", 0.01, kLeastShare, kMostShare) / 100
                                              : scaled("", 1, kLeastShare, kMostShare);
    } catch (const UsageError& error) {
      throw UsageError(std::string(error.what()) +
                       "; write a share as 0.5%, or a length as 0.05mm");
    }
  };
  return {Option{"tolerance", "SHARE|LENGTH",
                 "How close a changed version is: 0.5% of the diameter (the default), 0.05mm",
                 Option::kText, set}
              .only(kCommandLine | kJobs),
          number("tolerance", "",
                 "How close a changed version is, as a share of the diameter (default: 0.005)",
                 request.tolerance, kLeastShare, kMostShare)
              .only(kPython),
          number("tolerance-mm", "", "The same as a length. It bounds copies too",
                 request.tolerance_mm, kLeastMm, kMostMm)
              .only(kPython)
              .excluding("tolerance")};
}

// `--allow scaled,mirrored`, or in Python a flag for each word.
OptionList allow_options(const std::string& help, const std::vector<bool*>& fields) {
  std::vector<std::string> words{"scaled", "mirrored", "changed"};
  words.resize(fields.size());
  OptionList options = one_of("allow", words, help, [=](std::size_t word) { *fields[word] = true; })
                           .as(Option::kList)
                           .only(kCommandLine | kJobs);
  options[0].value_text = fmt::format("{}", fmt::join(words, ","));
  for (std::size_t i = 0; i < words.size(); ++i)
    options.push_back(flag("allow-" + words[i], help, *fields[i]).only(kPython));
  return options;
}

// `--seed 1,2`, or in Python `seed` and `seed_b`.
OptionList per_mesh_options(const std::string& name, const std::string& help, int& a,
                            std::optional<int>& b) {
  const auto set = [&](const std::string& list) {
    const std::vector<std::string> items = comma_separated(list);
    if (items.empty() || items.size() > 2) throw UsageError("expected one number or two");
    a = whole_number_of(items[0], INT32_MIN, INT32_MAX);
    if (items.size() == 2) b = whole_number_of(items[1], INT32_MIN, INT32_MAX);
  };
  return {Option{name, "N[,M]", help, Option::kWhole, set},
          whole(name + "-b", "For the second mesh, if it differs", b, INT32_MIN, INT32_MAX)
              .only(kPython)};
}

Option weights_option(std::string name, std::string help,
                      std::optional<ShapeContexts::Weights>& weights) {
  return {std::move(name), "X,Y,Z|auto", std::move(help), Option::kWeights,
          [&](const std::string& list) {
            if (list == "auto") return weights.reset();
            const std::vector<std::string> items = comma_separated(list);
            if (items.size() != 3)
              throw UsageError("expected three numbers such as 2,1,1, or auto");
            weights.emplace();
            for (int i = 0; i < 3; ++i) (*weights)[i] = number_of(items[i], 0, HUGE_VAL);
          }};
}

}  // namespace

OptionList resource_options(Options& options) {
  return {
      whole("threads", "Use at most this many threads (default: all cores, or the cgroup's)",
            options.threads, 0, 1 << 20)
          .changing(Option::kSpeed),
      Option{
          "memory", "SIZE",
          "Memory to stay within, such as 2G (default: 4G, or half of the machine's or cgroup's)",
          Option::kWhole, [&](const std::string& size) { options.memory = bytes_of_size(size); }}
          .changing(Option::kSpeed)
          .in_python("In bytes (default: 4 GiB, or half of the machine's or cgroup's)")};
}

OptionList device_options(Options& options) {
  return {
      choice("device", {"auto", "cpu", "cuda"},
             "auto takes a GPU if the job is large enough to repay starting it", options.device),
      whole("gpu", "Only the GPU of this number, modulo how many there are (default: all)",
            options.gpu, 0, UINT32_MAX),
      resource_options(options)};
}

OptionList recipe_options(const std::function<void(const Recipe&)>& use) {
  return {Option{"preset", "NAME",
                 fmt::format("A built-in recipe: {}", fmt::join(Recipe::preset_names(), ", ")),
                 Option::kText, [use](const std::string& name) { use(Recipe::preset(name)); }},
          Option{"config", "FILE", "A recipe in TOML", Option::kText,
                 [use](const std::string& file) { use(Recipe::read(file)); }}
              .as(Option::kInput)
              .excluding("preset")};
}

OptionList recipe_options(std::optional<Recipe>& recipe) {
  return recipe_options([&](const Recipe& named) { recipe = named; });
}

OptionList index_options(IndexRequest& request) {
  return {
      text("exclude", "GLOB", "Leave out the files and folders that match; may be repeated",
           request.exclude)
          .in_python("Globs for a name, a path or one part of it"),
      flag("prune", "Drop the models under the given paths whose files are gone", request.prune),
      flag("force", "Prune even what looks like an unplugged drive", request.force)
          .needing("prune"),
      text("alias", "NAME",
           "Start this folder's model names with NAME, or point a known NAME at it", request.alias),
      part_of("shard", "Take part I of N, for `merge`; count from 0 or from 1", request.shard,
              request.shards),
      flag("parts", "Also describe the parts of assemblies and plates; an index remembers this",
           request.parts),
      flag("views",
           "Also store single views, for finding models from scans; an index remembers this",
           request.views)};
}

OptionList metric_options(Metric& metric) {
  return {text("channels", "LIST", "Compare only these channels, such as N,O", metric.channels)
              .as(Option::kList),
          one_of("metric", {"inv-l1", "l1"},
                 "inv-l1 (the default) tries all 48 axis swaps and mirrorings",
                 [&](std::size_t word) { metric.invariant = word == 0; }),
          flag("distinguish-mirrors", "Treat mirror images as different: try only the 24 rotations",
               metric.distinguish_mirrors),
          number("size-weight", "W", "Added to a distance for each doubling in size (default: 0)",
                 metric.size_weight, 0, 1e6),
          unit_option(metric.assumed_metres_per_unit).needing("size-weight"),
          flag("rerank", "Bring forward the models that chains of close neighbours lead to",
               metric.rerank),
          matching_option(metric.matching),
          shortlist_options(metric.shortlist)};
}

OptionList search_metric_options(Metric& metric) {
  OptionList options = metric_options(metric);
  std::ranges::find(options, "assume-unit", &Option::name)->needs.clear();
  return options;
}

OptionList search_options(Search& search) {
  // A radius lifts the usual limit on their number, so it comes before k.
  const auto set_radius = [&](const std::string& radius) {
    search.radius = static_cast<float>(number_of(radius, 0, HUGE_VAL));
    search.k = SIZE_MAX;
  };
  return {
      Option{"radius", "R", "All neighbours within this distance, or with -k the nearest of them",
             Option::kNumber, set_radius},
      whole("k", "How many neighbours (default: 10)", search.k, 1), filter_options(search.filter),
      flag("fold-copies", "List exact copies as one match, with their number", search.fold_copies)};
}

Option query_parts_option(bool& by_parts) {
  return flag("parts", "Ask about each part of an assembly or a plate", by_parts);
}

Option sizes_option(bool& sizes) {
  return flag("sizes", "Add each match's sides, area and volume to CSV and JSON", sizes);
}

Option show_copies_option(bool& shows_copies) {
  return flag("show-copies", "Give each exact copy a place of its own on the page", shows_copies)
      .changing(Option::kPresentation);
}

Option approximate_option(Search& search) {
  return flag("approximate",
              "Compare only models that are likely to be near: for large collections",
              search.approximate);
}

Option rows_option(MatrixRequest& request) {
  return path(Option::kInput, "labels", "FILE",
              "Take the rows, and their order, from a .cla or .csv file", request.labels);
}

OptionList label_options(LabelSource& labels) {
  return {path(Option::kInput, "labels", "FILE",
               "A .cla or .csv file (default: a class is the first folder below the root)",
               labels.file),
          text("label-pattern", "REGEX", "Its first group, found in a model's name, is the class",
               labels.pattern)
              .excluding("labels")};
}

OptionList vote_options(ClassifyRequest& request) {
  return {choice("method", {"neighbors", "means"},
                 "A vote of the nearest models (the default), or the nearest class average",
                 request.method),
          whole("k", "How many models or class averages vote (default: 10)", request.k, 1)};
}

OptionList benchmark_options(Benchmark& benchmark) {
  return {
      label_options(benchmark.labels),
      path(Option::kInput, "target-labels", "FILE", "The targets and their classes, if they differ",
           benchmark.target_labels.file),
      text("target-pattern", "REGEX", "The targets are the models in whose names it finds a class",
           benchmark.target_labels.pattern)
          .excluding("target-labels")};
}

OptionList sample_options(Benchmark& benchmark) {
  return {part_of("fold", "Take as queries every Nth class, from class I; count from 0",
                  benchmark.fold, benchmark.folds),
          whole("sample", "Score at most N queries, evenly spread", benchmark.sample, 1)};
}

OptionList scoring_options(ScoringRequest& request) {
  MatrixOptions& matrices = request.matrices;
  Option values =
      one_of("values", {"distances", "similarities", "cosine", "euclidean"},
             "What each matrix holds: distances, similarities, or N x D embeddings to "
             "compare by cosine or euclidean",
             [&](std::size_t word) { matrices.values.push_back(static_cast<Values>(word + 1)); });
  values.value_text = "LIST";
  return {
      benchmark_options(request.benchmark),
      values.as(Option::kList),
      path(Option::kInput, "rows", "FILE",
           "The names of a matrix's rows, one to a line (default: MATRIX.rows.txt); may be "
           "given once for each matrix",
           matrices.rows),
      path(Option::kInput, "columns", "FILE", "The same for columns, if they are other models",
           matrices.columns),
      flag("label-order", "A matrix without names is in the order of the label file",
           matrices.label_order)
          .needing("labels"),
      numbers("weights", "Of the first source and each fused one", request.weights, -1e30, 1e30),
      one_of("fuse-by", {"spread", "raw"},
             "spread (the default) first divides each source by its interquartile range",
             [&](std::size_t word) { request.equalise = word == 0; })
          .needing("fuse")};
}

void ScoringRequest::check_weights(std::size_t sources) const {
  if (weights.empty() || weights.size() == sources) return;
  throw UsageError(
      fmt::format("there are {} weights for {} sources of distances; give one number "
                  "for the first source and one for each fused one",
                  weights.size(), sources));
}

Method ScoringRequest::method_of(std::vector<DistanceSource> sources,
                                 const std::optional<Index>& against) const {
  check_weights(sources.size());
  for (std::size_t i = 0; i < weights.size(); ++i) sources[i].weight = weights[i];
  sources.at(0).metric = metric;
  if (sources[0].index) sources[0].against = against;
  return {std::move(sources), equalise};
}

OptionList list_options(ListRequest& request) {
  return {choice("style", {"plain", "headed", "distance-first", "shapenet"},
                 "The form of a list (default: plain)", request.style),
          whole("k", "The length of a list (default: all targets)", request.k, 1)};
}

OptionList sensitivity_options(SensitivityRequest& request) {
  return {
      choice("solid", {"cone", "sphere", "cylinder"}, "The shape to generate", request.solid)
          .positional()
          .required(),
      choice("vary", {"resolution", "noise", "rotation", "samples"}, "What changes",
             request.nuisance)
          .required(),
      numbers("levels", "Segments, shares of the diagonal, degrees, or samples", request.levels, 0),
      whole("trials", "Random copies at each level (default: 5)", request.trials, 1, 10'000)};
}

OptionList duplicate_options(DuplicateRequest& request) {
  return {
      tolerance_options(request),
      allow_options("Group these pairs too, instead of only listing them",
                    {&request.allow_scaled, &request.allow_mirrored, &request.allow_changed}),
      text("prefer", "newest|oldest|GLOB", "The file of a group to keep; may be repeated",
           request.prefer)
          .in_python(
              "The file of a group to keep: 'newest', 'oldest' or a glob. Later ones settle ties"),
      unit_option(request.assumed_metres_per_unit)};
}

OptionList diff_options(DiffRequest& request) {
  return {allow_options("Also scale or mirror B, if that fits better",
                        {&request.allow_scaled, &request.allow_mirrored}),
          unit_option(request.assumed_metres_per_unit)};
}

OptionList scan_options(PartialRequest& request) {
  ScanRequest& scan = request.scan;
  OptionList options{
      unit_option(scan.scan_metres_per_unit, "scan-unit",
                  "The scan's unit (default: the one that it declares, or the assumed one)"),
      flag("unknown-scale", "Find the scan's scale too, as for one made from photographs",
           scan.unknown_scale)
          .excluding("scan-unit"),
      flag("remove-table", "Leave out the plane that the scanned part lies on", scan.remove_table),
      number("scan-tolerance", "MM",
             "How near the model a point counts as explained (default: four times the noise)",
             scan.tolerance, 1e-6, 1e6)};
  for (Option& option : options) {
    option.set = [&request, set = std::move(option.set)](const std::string& value) {
      set(value);
      request.is_partial = request.is_partial || value != "false";
    };
  }
  return options;
}

OptionList partial_options(PartialRequest& request) {
  return {flag("partial", "Take the mesh or point cloud as a scan that shows part of a model",
               request.is_partial),
          scan_options(request)};
}

Option model_unit_option(PartialRequest& request) {
  return unit_option(request.scan.assumed_metres_per_unit);
}

ScanRequest PartialRequest::for_search(const Metric& metric) const {
  if (!metric.channels.empty() || !metric.invariant || metric.size_weight > 0 || metric.rerank ||
      metric.matching || metric.shortlist)
    throw UsageError("a partial search ranks by fit, and takes no option of the metric");
  ScanRequest request = scan;
  request.assumed_metres_per_unit = metric.assumed_metres_per_unit;
  return request;
}

Diff PartialRequest::diff(const Mesh& a, const Mesh& b, const DiffRequest& request,
                          const Options& options) const {
  return takes(b) ? diff_scan(a, b, scan_request_of(request, scan), options)
                  : shapedex::diff(a, b, request, options);
}

Option coloured_option(std::filesystem::path& file) {
  return path(Option::kOutput, "coloured", "FILE",
              "Write the changes, coloured by gap: .ply or .glb", file);
}

Option html_option(std::filesystem::path& file) {
  return path(Option::kOutput, "html", "FILE",
              "Also write a page with pictures: a .html file, or a folder", file)
      .changing(Option::kPresentation);
}

const ShapeContexts& contexts_of(const Recipe& recipe) {
  if (!recipe.contexts)
    throw UsageError(fmt::format("the recipe '{}' has no shape contexts", recipe.name));
  return *recipe.contexts;
}

OptionList match_options(MatchRequest& request) {
  ShapeContexts& contexts = request.contexts;
  // The recipe comes first, since the others change it.
  return {
      recipe_options([&](const Recipe& recipe) { contexts = contexts_of(recipe); }),
      flag("distinguish-mirrors", "Never mirror B", request.distinguish_mirrors),
      per_mesh_options("samples", "On both meshes, or on each (default: 100)", contexts.samples,
                       request.samples_b),
      per_mesh_options("seed", "For the samples of both, or of each (default: 1)", contexts.seed,
                       request.seed_b),
      matching_option(contexts.matching),
      choice("frame", {"principal", "file", "centre"},
             "The axes of each histogram (default: principal)", contexts.frame),
      weights_option("alpha", "Weights of A's axes (default: auto)", contexts.alpha),
      weights_option("beta", "Weights of B's axes (default: as alpha)", contexts.beta),
      weights_option("gamma", "Weights of shape, appearance and position (default: 1,0,0)",
                     contexts.gamma),
      number("outlier-cost", "C", "A sample that would cost more gets no partner (default: 0.6)",
             contexts.outlier_cost, 0)};
}

}  // namespace shapedex::commands
