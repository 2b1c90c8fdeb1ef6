// Commands that score retrieval.
#include <fmt/core.h>

#include <algorithm>

#include "host/commands/page.h"
#include "host/commands/result_tables.h"
#include "host/eval/matrix_file.h"
#include "host/eval/matrix_names.h"
#include "host/eval/measures.h"
#include "host/io/packet.h"

namespace shapedex::commands {
namespace {

bool is_index(const std::string& source) {
  // A job may be yet to write it.
  return std::filesystem::is_directory(source) || source.ends_with(".idx");
}

// What `eval` and `rank` share.
struct MethodSources {
  std::vector<std::string> firsts;  // Each method's first source.
  std::vector<std::string> fused;
  std::string against;
  ScoringRequest request;

  OptionList source_arguments(Option::Form form) {
    return {
        path(Option::kIndex, "collection", "DB|MATRIX",
             "An index, or distances or embeddings in a .npy, .matrix, .csv or .txt file", firsts)
            .as(form)
            .positional()
            .required(),
        path(Option::kInput, "matrix", "FILE", "A file in place of a collection", firsts)
            .as(Option::kSingle)
            .only(kJobs)
            .standing_for("collection")};
  }

  OptionList declare() {
    return {
        against_option(against),
        path(Option::kInput, "fuse", "MATRIX|DB2", "Add these distances; may be repeated", fused),
        scoring_options(request), metric_options(request.metric)};
  }

  // The first sources and then the fused ones, each matrix with what the options say of it. Those
  // that are indexes are left empty.
  [[nodiscard]] std::vector<DistanceSource> sources() const {
    request.check_weights(1 + fused.size());
    if (std::ranges::none_of(firsts, is_index)) {
      if (!against.empty())
        throw UsageError("--against needs an index: a matrix's targets are fixed");
      Metric usual;
      usual.rerank = request.metric.rerank;
      if (Packer().put(request.metric).hash() != Packer().put(usual).hash())
        throw UsageError(
            "--channels, --metric and the like need an index: a matrix's distances are fixed");
    }
    std::vector<DistanceSource> all;
    for (const auto* paths : {&firsts, &fused}) {
      for (const std::string& path : *paths) all.push_back({.matrix = is_index(path) ? "" : path});
    }
    request.matrices.apply(all, request.benchmark);
    return all;
  }

  [[nodiscard]] Method method(std::size_t number = 0) const {
    const std::vector<DistanceSource> all = sources();
    std::vector<DistanceSource> own{all[number]};
    own.insert(own.end(), all.end() - std::ssize(fused), all.end());
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i].matrix.empty()) own[i].index.emplace(i == 0 ? firsts[number] : fused[i - 1]);
    }
    return request.method_of(std::move(own), open_if_named(against));
  }

  void check(const Command::IsPending& is_pending) const {
    for (const DistanceSource& source : sources()) {
      if (source.matrix.empty()) continue;
      readable_matrix_format(source.matrix);
      if (!is_pending(source.matrix)) MatrixNames::of(source, request.benchmark);
    }
  }
};

struct EvalCommand final : SweepCommand {
  MethodSources methods;
  Benchmark& benchmark = methods.request.benchmark;
  ScoreLayout layout;
  std::string average_over;

  OptionList declare() override {
    OptionList shown{flag("macro", "Average over classes instead of over queries", layout.macro),
                     choice("show", {"scores", "summary", "classes", "queries", "curve", "gains"},
                            "The table to print (default: scores)", layout.table),
                     whole("bootstrap", "Add 95% intervals from N resamples, such as 1000",
                           layout.resamples, 40, 1'000'000),
                     text("average-over", "KEY",
                          "Average the rows that differ only in this swept key", average_over)
                         .only(kJobs)};
    for (Option& option : shown) option.changing(Option::kPresentation);
    return {methods.source_arguments(Option::kRepeated),
            shown,
            sample_options(benchmark),
            methods.declare(),
            page_options(),
            device_options(options)};
  }

  int run(Console& console) override {
    check_count(methods.firsts.size());
    Page page(*this);
    if (page.is_wanted()) benchmark.map_side = kMapSide;
    // A mistake in the last matrix's names should not wait for the scores of the first.
    methods.check([](const fs::path&) { return false; });
    std::vector<ScoredMethod> scored;
    for (const std::string& source : methods.firsts) {
      const Method method = methods.method(scored.size());
      if (method.sources[0].index) page->add_skipped(method.sources[0].index->skipped());
      scored.push_back({source, evaluate(method, benchmark, options)});
      const Evaluation& result = scored.back().evaluation;
      console.say(fmt::format(
          "{} average over {} queries in {} classes, among {} models; queries left out: {}",
          layout.macro ? "macro" : "micro", result.queries, result.classes, result.models,
          left_out_text(result.left_out)));
    }
    return show(scored, page, console);
  }

  int show(std::span<const ScoredMethod> scored, Page& page, Console& console) const {
    print_scores(layout, format, scored, console);
    if (page.is_wanted()) page->add_scores(title, scored, layout.macro);
    return page.finish(console);
  }

  std::string measure(bool with_details) override {
    if (with_details) benchmark.map_side = kMapSide;
    return Packer().put(evaluate(methods.method(), benchmark, options)).seal();
  }

  int present(std::span<const SweepRow> rows, Console& console, Console& screen) override {
    std::vector<ScoredMethod> scored;
    for (const SweepRow& row : rows) {
      std::vector<Evaluation> trials;
      for (const std::string& trial : row.trials)
        trials.push_back(Unpacker(trial).get<Evaluation>());
      scored.push_back(
          {row.name, average_over.empty() ? trials[0] : mean_of(trials), row.settings});
      if (average_over.empty()) continue;
      for (const Evaluation& trial : trials)
        scored.back().trials.push_back({trial.micro, trial.macro});
    }
    print_scores({ScoreTable::kSummary, layout.macro}, Format::kTable, scored, screen);
    if (layout.table == ScoreTable::kScores) layout.table = ScoreTable::kSummary;
    Page page(*this);
    return show(scored, page, console);
  }

  void check_count(std::size_t rows) const override {
    if (layout.table == ScoreTable::kGains && rows < 2)
      throw UsageError(
          "gains need two methods: two indexes or matrices, or in a job cases or a sweep");
  }
  void check(const IsPending& is_pending) const override { methods.check(is_pending); }
  TaskFacts facts() const override { return {&methods.request.metric, benchmark}; }
};

struct RankCommand final : Command {
  MethodSources methods;
  ListRequest lists;
  fs::path output;

  OptionList declare() override {
    return {methods.source_arguments(Option::kSingle),
            output_option("FOLDER", "A new folder, or earlier lists", output).required(),
            list_options(lists), methods.declare(), device_options(options)};
  }

  int run(Console& console) override {
    const std::size_t count =
        write_ranked_lists(methods.method(), methods.request.benchmark, lists, output, options);
    console.say(fmt::format("{}: {} ranked lists", output.string(), count));
    return kDone;
  }

  void check(const IsPending& is_pending) const override { methods.check(is_pending); }
  TaskFacts facts() const override { return {&methods.request.metric, methods.request.benchmark}; }
  Forecast forecast(const TaskInputs& inputs) const override {
    constexpr std::uint64_t kLineBytes = 18;
    return {inputs.queries, inputs.queries * inputs.targets,
            inputs.queries * std::min<std::uint64_t>(inputs.targets, lists.k) * kLineBytes};
  }
};

}  // namespace

std::vector<CommandType> scoring_commands() {
  return {{"eval", "Score retrieval against known classes, and compare methods",
           "psb.idx --labels train.cla", make_command<EvalCommand>, CommandType::kStep, "Scores"},
          {"rank", "Write a ranked list for each query, as SHREC tracks ask",
           "queries.idx --against targets.idx -o lists/", make_command<RankCommand>,
           CommandType::kStep}};
}

}  // namespace shapedex::commands
