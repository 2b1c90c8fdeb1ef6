#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/commands/result_tables.h"
#include "host/eval/measures.h"

namespace shapedex::commands {
namespace {

using Methods = std::span<const ScoredMethod>;

constexpr Scores kNoScores{NAN, NAN, NAN, NAN, NAN, NAN};

// Cells under their columns' names.
struct Row {
  std::vector<std::string> columns;
  std::vector<Cell> cells;

  void add(std::string column, Cell cell) {
    columns.push_back(std::move(column));
    cells.push_back(cell);
  }

  void add(const Scores& scores, std::string_view prefix = "", std::string_view suffix = "") {
    for (const Measure& measure : kMeasures)
      add(fmt::format("{}{}{}", prefix, measure.key, suffix), Score{scores.*measure.value});
  }
};

// Starts each row with its method, and takes the columns from the first.
class MethodTable {
 public:
  MethodTable(Format format, Methods methods, Console& console)
      : format_(format), console_(&console) {
    for (const ScoredMethod& method : methods) {
      for (const auto& [key, value] : method.settings) {
        // On a screen the method's name says as much.
        if (format != Format::kTable && std::ranges::count(keys_, key) == 0) keys_.push_back(key);
      }
    }
  }

  [[nodiscard]] Row start(const ScoredMethod& method) const {
    Row row;
    row.add("method", method.name);
    for (const std::string& key : keys_) {
      const auto own = std::ranges::find_if(
          method.settings, [&](const auto& setting) { return setting.first == key; });
      row.add(key, own == method.settings.end() ? "" : std::string_view(own->second));
    }
    return row;
  }

  void add(const Row& row) {
    if (!table_)
      table_.emplace(*console_, format_,
                     std::vector<std::string_view>(row.columns.begin(), row.columns.end()));
    table_->add(row.cells);
  }

  void finish() {
    if (table_) table_->finish();
  }

 private:
  Format format_;
  Console* console_;
  std::vector<std::string> keys_;
  std::optional<Table> table_;
};

void print_one(Format format, const Evaluation& evaluation, bool macro, Console& console) {
  const Scores& scores = average_of(evaluation, macro);
  if (format == Format::kTable) {
    const auto line = [](const Scores& some) {
      const auto [nn, ft, st, e, dcg, map] = some;
      return fmt::format("{:.3f}", fmt::join(std::array{nn, ft, st, e, dcg, map}, "  "));
    };
    console.print("NN     FT     ST     E      DCG    mAP\n");
    return console.print(evaluation.plain ? fmt::format("{}  re-ranked\n{}  plain\n", line(scores),
                                                        line(average_of(*evaluation.plain, macro)))
                                          : line(scores) + '\n');
  }
  Row row;
  row.add(scores);
  if (evaluation.plain) row.add(average_of(*evaluation.plain, macro), "plain_");
  Table::print_record(console, format, {row.columns.begin(), row.columns.end()}, row.cells);
}

void add_trials(Row& row, const ScoredMethod& method, bool macro) {
  const double mean = average_of(method.evaluation, macro).dcg;
  double least = mean;
  double most = mean;
  double squares = 0;
  for (const Averages& trial : method.trials) {
    const double dcg = average_of(trial, macro).dcg;
    least = std::min(least, dcg);
    most = std::max(most, dcg);
    squares += (dcg - mean) * (dcg - mean);
  }
  row.add("trials", method.trials.size());
  row.add("dcg_sd", Score{std::sqrt(squares / (static_cast<double>(method.trials.size()) - 1))});
  row.add("dcg_min", Score{least});
  row.add("dcg_max", Score{most});
}

void add_intervals(Row& row, const Evaluation& own, Methods methods, const ScoreLayout& layout) {
  const Interval interval = bootstrap(own, layout.macro, layout.resamples);
  row.add(interval.low, "", "_low");
  row.add(interval.high, "", "_high");
  if (methods.size() == 1) return;
  const Evaluation difference = gain(baseline_of(methods, own).evaluation, own);
  const Interval paired = bootstrap(difference, layout.macro, layout.resamples);
  row.add("dcg_gain", Score{average_of(difference, layout.macro).dcg});
  row.add("dcg_gain_low", Score{paired.low.dcg});
  row.add("dcg_gain_high", Score{paired.high.dcg});
}

void add_summary(MethodTable& table, Methods methods, const ScoreLayout& layout, Format format) {
  const std::vector<double> ndcg = normalised_dcg(averages_of(methods, layout.macro));
  const bool has_trials =
      std::ranges::any_of(methods, [](auto& one) { return !one.trials.empty(); });
  const bool has_plain =
      (format != Format::kTable || methods.size() == 1) &&
      std::ranges::any_of(methods, [](auto& one) { return one.evaluation.plain.has_value(); });
  for (std::size_t i = 0; i < methods.size(); ++i) {
    const Evaluation& own = methods[i].evaluation;
    Row row = table.start(methods[i]);
    row.add("queries", own.queries);
    row.add("left_out", own.left_out.total());
    row.add(average_of(own, layout.macro));
    if (methods.size() > 1) row.add("ndcg", Score{ndcg[i]});
    if (has_plain) row.add(own.plain ? average_of(*own.plain, layout.macro) : kNoScores, "plain_");
    if (has_trials) add_trials(row, methods[i], layout.macro);
    if (layout.resamples > 0) add_intervals(row, own, methods, layout);
    table.add(row);
  }
}

void add_classes(MethodTable& table, const ScoredMethod& method, const Evaluation& evaluation) {
  for (const ClassScores& one : evaluation.per_class) {
    Row row = table.start(method);
    row.add("class", one.name);
    row.add("queries", one.queries);
    row.add(one.scores);
    table.add(row);
  }
}

void add_gains(MethodTable& table, const ScoredMethod& first, const ScoredMethod& method,
               Console& console) {
  Evaluation difference = gain(first.evaluation, method.evaluation);
  const auto dcg_of = [](const ClassScores& one) { return one.scores.dcg; };
  std::ranges::stable_sort(difference.per_class, std::greater(), dcg_of);
  add_classes(table, method, difference);
  console.say(fmt::format("from {} to {}, DCG rises in {} of {} classes and falls in {}",
                          first.name, method.name,
                          std::ranges::count_if(
                              difference.per_class, [](double dcg) { return dcg > 0; }, dcg_of),
                          difference.classes,
                          std::ranges::count_if(
                              difference.per_class, [](double dcg) { return dcg < 0; }, dcg_of)));
}

void add_queries(MethodTable& table, const ScoredMethod& method) {
  for (const QueryScores& one : method.evaluation.per_query) {
    Row row = table.start(method);
    row.add("query", one.name);
    row.add("class", method.evaluation.per_class[one.class_number].name);
    row.add(one.scores);
    table.add(row);
  }
}

void add_curve(MethodTable& table, const ScoredMethod& method, bool macro) {
  const PrecisionCurve& curve =
      macro ? method.evaluation.macro_precision : method.evaluation.micro_precision;
  for (std::size_t level = 0; level < curve.size(); ++level) {
    Row row = table.start(method);
    row.add("recall", static_cast<double>(level + 1) / static_cast<double>(curve.size()));
    row.add("precision", Score{curve[level]});
    table.add(row);
  }
}

}  // namespace

void print_scores(const ScoreLayout& layout, Format format, Methods methods, Console& console) {
  if (layout.table == ScoreTable::kScores && methods.size() == 1 && layout.resamples == 0)
    return print_one(format, methods[0].evaluation, layout.macro, console);
  MethodTable table(format, methods, console);
  if (layout.table == ScoreTable::kScores || layout.table == ScoreTable::kSummary)
    add_summary(table, methods, layout, format);
  for (const ScoredMethod& method : methods) {
    if (layout.table == ScoreTable::kClasses) add_classes(table, method, method.evaluation);
    if (layout.table == ScoreTable::kQueries) add_queries(table, method);
    if (layout.table == ScoreTable::kCurve) add_curve(table, method, layout.macro);
    if (layout.table == ScoreTable::kGains && &method != methods.data())
      add_gains(table, methods[0], method, console);
  }
  table.finish();
}

}  // namespace shapedex::commands
