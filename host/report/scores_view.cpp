// Scores and plots.
#include <algorithm>
#include <cmath>

#include "host/eval/measures.h"
#include "host/report/view.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

Json rounded(double value) { return std::round(value * 1e7) / 1e7; }

Json json_of(const Scores& scores) {
  return Json::list(kMeasures, [&](const Measure& one) { return rounded(scores.*one.value); });
}

// Shades go by rank, with most of them spent on the near distances that decide retrieval.
Json json_of(const DistanceMap& map) {
  if (map.cells.empty()) return {};
  std::vector<float> sorted = map.cells;
  std::ranges::sort(sorted);
  std::vector<float> limits(kShades - 1);
  for (std::size_t shade = 0; shade < limits.size(); ++shade) {
    const double share = std::pow(static_cast<double>(shade + 1) / kShades, 3.5);
    limits[shade] = sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size()))];
  }
  std::vector<std::uint8_t> pixels;
  for (const float cell : map.cells)
    pixels.push_back(std::ranges::lower_bound(limits, cell) - limits.begin());
  const auto bands = [](const std::vector<DistanceMap::Band>& classes) {
    return Json::list(classes, [](const DistanceMap::Band& band) {
      return Json::object({{"name", band.name}, {"models", band.models}});
    });
  };
  return Json::object({{"picture", base64(shaded_png(pixels, map.columns))},
                       {"limits", Json::list(limits)},
                       {"rows", bands(map.row_classes)},
                       {"columns", bands(map.column_classes)}});
}

Json average_json(const ScoredMethod& method, const std::optional<Evaluation>& over_first,
                  double ndcg, bool macro) {
  const Evaluation& own = method.evaluation;
  const Interval interval = bootstrap(own, macro);
  Json::Members members{
      {"scores", json_of(average_of(own, macro))},
      {"low", json_of(interval.low)},
      {"high", json_of(interval.high)},
      {"ndcg", rounded(ndcg)},
      {"precision", Json::list(macro ? own.macro_precision : own.micro_precision, rounded)},
      {"trials", Json::list(method.trials, [&](const Averages& trial) {
         return rounded(average_of(trial, macro).dcg);
       })}};
  if (own.plain) members.emplace_back("plain", json_of(average_of(*own.plain, macro)));
  if (over_first) {
    const Interval paired = bootstrap(*over_first, macro);
    members.emplace_back("gain", Json::list(std::array{average_of(*over_first, macro).dcg,
                                                       paired.low.dcg, paired.high.dcg},
                                            rounded));
  }
  return Json::object(members);
}

}  // namespace

void Report::add_scores(const std::string& title, std::span<const ScoredMethod> methods,
                        bool macro) {
  if (methods.empty()) throw UsageError("a view of scores needs a method");
  View view{"scores", title};
  const std::vector<double> micro_ndcg = normalised_dcg(averages_of(methods, false));
  const std::vector<double> macro_ndcg = normalised_dcg(averages_of(methods, true));
  std::vector<std::string> names;
  for (const ScoredMethod& method : methods) names.push_back(method.name);
  names = shown_names(std::move(names));
  std::vector<Json> entries;
  for (std::size_t i = 0; i < methods.size(); ++i) {
    const Evaluation& own = methods[i].evaluation;
    std::optional<Evaluation> over_first;
    const ScoredMethod& baseline = baseline_of(methods, own);
    if (&baseline != &methods[i]) over_first = gain(baseline.evaluation, own);
    entries.push_back(Json::object(
        {{"name", names[i]},
         {"settings", Json::list(methods[i].settings,
                                 [](const auto& setting) {
                                   return Json::list(std::array{setting.first, setting.second});
                                 })},
         {"baseline", &baseline - methods.data()},
         {"models", own.models},
         {"queries", own.queries},
         {"leftOut", left_out_text(own.left_out)},
         {"micro", average_json(methods[i], over_first, micro_ndcg[i], false)},
         {"macro", average_json(methods[i], over_first, macro_ndcg[i], true)},
         {"classes", Json::list(own.per_class,
                                [](const ClassScores& one) {
                                  return Json::object({{"name", one.name},
                                                       {"queries", one.queries},
                                                       {"scores", json_of(one.scores)}});
                                })},
         {"map", json_of(own.map)}}));
  }
  add(view.finish({{"average", macro ? "macro" : "micro"},
                   {"measures", Json::list(kMeasures, &Measure::title)},
                   {"measureNames", Json::list(kMeasures, &Measure::name)},
                   {"methods", Json::list(entries)}}));
}

void Report::add_plots(const std::string& title, std::span<const Plot> plots) {
  const auto series_json = [](const Plot::Series& series) {
    return Json::object({{"name", series.name}, {"points", Json::list(series.points)}});
  };
  Json data = Json::list(plots, [&](const Plot& plot) {
    return Json::object({{"title", plot.title},
                         {"x", plot.x_label},
                         {"y", plot.y_label},
                         {"series", Json::list(plot.series, series_json)}});
  });
  add(std::make_shared<View>(View{"plots", title, std::move(data).text()}));
}

}  // namespace shapedex
