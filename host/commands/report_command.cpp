// The command that shows a whole index.
#include <algorithm>

#include "host/commands/page.h"
#include "host/commands/scoring.h"

namespace shapedex::commands {
namespace {

// Exact search and scoring take time in proportion to the pairs, and a report should not.
constexpr std::size_t kMostExactModels = 20'000;
constexpr std::size_t kMostScoredPairs = 10'000'000;
constexpr std::size_t kLeastSample = 100;

// Most folders are projects or authors and not classes, so scores are never the default.
bool asks_for_scores(const Arguments& arguments) {
  const Benchmark& benchmark = arguments.benchmark;
  const auto is_given = [](const LabelSource& labels) {
    return !labels.file.empty() || !labels.pattern.empty();
  };
  return !arguments.report.no_classes &&
         (arguments.report.classes || benchmark.sample != SIZE_MAX || is_given(benchmark.labels) ||
          is_given(benchmark.target_labels));
}

Evaluation scores_of(const Arguments& arguments, const Method& method, std::size_t targets) {
  Benchmark benchmark = arguments.benchmark;
  benchmark.map_side = kMapSide;
  if (benchmark.sample == SIZE_MAX)
    benchmark.sample = std::max(kLeastSample, kMostScoredPairs / std::max<std::size_t>(targets, 1));
  return evaluate(method, benchmark, arguments.options);
}

Gallery gallery_of(const Arguments& arguments, const Index& index,
                   const std::optional<Index>& against) {
  Gallery gallery{against.value_or(index)};
  if (against) gallery.queries = index;
  Search search = search_of(arguments);
  search.k = std::min(search.k, Gallery::kMostNeighbors);
  search.approximate |= !arguments.report.exact && !index.recipe().contexts &&
                        std::min(index.size(), gallery.targets.size()) > kMostExactModels;
  if (search.approximate) gallery.note = "The search was approximate, and may miss a few.";
  neighbors(
      index, against, search, [&](std::size_t, auto found) { gallery.add(found); },
      arguments.options);
  return gallery;
}

}  // namespace

int run_report(Arguments& arguments, Console& console) {
  arguments.html = arguments.output;
  const std::filesystem::path name = std::filesystem::weakly_canonical(arguments.target);
  Page page(arguments, (name.has_filename() ? name : name.parent_path()).filename());
  const Index index(arguments.target);
  const std::optional<Index> against = other_index(arguments);
  const Method method{{{.index = index, .against = against, .metric = arguments.metric}}};
  std::optional<Evaluation> scores;
  if (asks_for_scores(arguments))
    scores = scores_of(arguments, method, against.value_or(index).size());

  Gallery gallery = gallery_of(arguments, index, against);
  if (scores) gallery.classes = arguments.benchmark;
  page->add_gallery("Neighbours", gallery);
  int status = kDone;
  if (arguments.report.duplicates) {
    const DuplicateRequest request = duplicate_request_of(arguments);
    const Duplicates found = find_duplicates(index, request, arguments.options);
    page->add_duplicates("Duplicates", index, request, found, arguments.options);
    if (found.skipped > 0) status = kSomeSkipped;
  }
  if (scores) page->add_scores("Scores", std::array{ScoredMethod{index.recipe().name, *scores}});
  page->add_skipped(index.skipped());
  if (against) page->add_skipped(against->skipped());
  return page.finish(console, status);
}

}  // namespace shapedex::commands
