// The command that shows a whole index.
#include <algorithm>

#include "host/commands/page.h"
#include "host/commands/result_tables.h"
#include "host/search/comparison.h"
#include "shapedex/searcher.h"

namespace shapedex::commands {
namespace {

// Exact search and scoring take time in proportion to the pairs, and a report should not.
constexpr std::size_t kMostExactModels = 20'000;
constexpr std::size_t kMostScoredPairs = 10'000'000;
constexpr std::size_t kLeastSample = 100;

struct ReportCommand final : Command {
  std::string collection, against;
  Search search;
  Benchmark benchmark;
  bool classes = false, no_classes = false;
  bool duplicates = true, no_duplicates = false;
  bool exact = false, shows_copies = false;

  OptionList declare() override {
    return {
        index_argument(collection),
        output_option("FOLDER", "A new folder or an earlier report; or one .html file", html)
            .required(),
        title_option(),
        *search_options(search).find("k"),
        show_copies_option(shows_copies),
        against_option(against),
        benchmark_options(benchmark),
        flag("classes", "Take the first folders as classes, and score them; labels imply it",
             classes),
        flag("no-classes", "Neither show classes nor score them, whatever else asks for it",
             no_classes),
        whole("sample", "Score at most N queries (default: fewer as the index grows)",
              benchmark.sample, 1),
        flag("duplicates", "Find duplicates: the default, unless a job has a step for them",
             duplicates),
        flag("no-duplicates", "Do not look for duplicates", no_duplicates).excluding("duplicates"),
        approximate_option(search),
        flag("exact", "Search exactly, even among over 20,000 models", exact)
            .excluding("approximate"),
        metric_options(search.metric),
        device_options(options)};
  }

  // Most folders are projects or authors and not classes, so scores are never the default.
  bool asks_for_scores() const {
    const auto is_given = [](const LabelSource& labels) {
      return !labels.file.empty() || !labels.pattern.empty();
    };
    return !no_classes && (classes || benchmark.sample != SIZE_MAX || is_given(benchmark.labels) ||
                           is_given(benchmark.target_labels));
  }

  Evaluation scores_of(const Index& index, const std::optional<Index>& other) const {
    Benchmark sampled = benchmark;
    sampled.map_side = kMapSide;
    const std::size_t targets = std::max<std::size_t>(other.value_or(index).size(), 1);
    if (sampled.sample == SIZE_MAX)
      sampled.sample = std::max(kLeastSample, kMostScoredPairs / targets);
    const Method method{{{.index = index, .against = other, .metric = search.metric}}};
    return evaluate(method, sampled, options);
  }

  Gallery gallery_of(const Index& index, const std::optional<Index>& other) {
    Gallery gallery{other.value_or(index)};
    if (other) gallery.queries = index;
    search.k = std::min(search.k, Gallery::kMostNeighbors);
    search.approximate |= !exact && !index.recipe().contexts &&
                          std::min(index.size(), gallery.targets.size()) > kMostExactModels;
    if (search.approximate) gallery.note = "The search was approximate, and may miss a few.";
    if (other) require_same_recipe(index, *other);
    const Searcher searcher(gallery.targets, search.metric, engine_of(options));
    search.fold_copies = !shows_copies;
    if (search.fold_copies)
      gallery.copies_of = [searcher](std::uint32_t model) { return searcher.copies_of(model); };
    gallery.assumed_metres_per_unit = search.metric.assumed_metres_per_unit;
    const auto show = [&](std::size_t query, std::span<const Neighbor> found) {
      if (query < index.size()) gallery.add(found);  // The page has a row for each whole file.
    };
    if (other) searcher.neighbors_of(index, nearest_of(search), show, options);
    if (!other) searcher.neighbors(nearest_of(search), show, options);
    return gallery;
  }

  int run(Console& console) override {
    const fs::path name = fs::weakly_canonical(collection);
    if (title.empty()) title = (name.has_filename() ? name : name.parent_path()).filename();
    Page page(*this);
    const Index index(collection);
    const std::optional<Index> other = open_if_named(against);
    std::optional<Evaluation> scores;
    if (asks_for_scores()) scores = scores_of(index, other);

    Gallery gallery = gallery_of(index, other);
    if (scores) gallery.classes = benchmark;
    page->add_gallery("Neighbours", gallery);
    int status = kDone;
    if (duplicates && !no_duplicates) {
      const DuplicateRequest request{
          .against = other, .assumed_metres_per_unit = search.metric.assumed_metres_per_unit};
      const Duplicates found = find_duplicates(index, request, options);
      page->add_duplicates("Duplicates", index, request, found, options);
      if (found.skipped > 0) status = kSomeSkipped;
    }
    if (scores) page->add_scores("Scores", std::array{ScoredMethod{index.recipe().name, *scores}});
    page->add_skipped(index.skipped());
    if (other) page->add_skipped(other->skipped());
    return page.finish(console, status);
  }

  // It shows every model, whichever of them it scores.
  Forecast forecast(const TaskInputs& inputs) const override {
    return {inputs.models, inputs.models * inputs.targets};
  }
  TaskFacts facts() const override {
    return {.metric = &search.metric,
            .benchmark = benchmark,
            .reads_models = duplicates && !no_duplicates,
            .draws_every_model = true};
  }
};

}  // namespace

CommandType report_command() {
  return {"report",
          "Write pages with each model's neighbours, the duplicates and the skipped files",
          "models.idx -o report/", make_command<ReportCommand>, CommandType::kReport};
}

}  // namespace shapedex::commands
