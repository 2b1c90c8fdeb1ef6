#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "shapedex/eval.h"

namespace shapedex {

struct Measure {
  std::string_view key;
  std::string_view title;
  std::string_view name;
  double Scores::*value;
};

inline constexpr std::array<Measure, 6> kMeasures{
    {{"nn", "NN", "Nearest neighbour", &Scores::nearest_neighbor},
     {"ft", "FT", "First tier", &Scores::first_tier},
     {"st", "ST", "Second tier", &Scores::second_tier},
     {"e", "E", "E-measure", &Scores::e_measure},
     {"dcg", "DCG", "Discounted cumulative gain", &Scores::dcg},
     {"map", "mAP", "Mean average precision", &Scores::mean_average_precision}}};

inline void add_to(Scores& sum, const Scores& scores, double factor = 1) {
  for (const Measure& measure : kMeasures) sum.*measure.value += factor * scores.*measure.value;
}

inline void add_to(PrecisionCurve& sum, const PrecisionCurve& curve, double factor = 1) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * curve[i];
}

inline Scores divided(Scores sum, std::size_t count) {
  for (const Measure& measure : kMeasures) sum.*measure.value /= static_cast<double>(count);
  return sum;
}

inline const Scores& average_of(const auto& both, bool macro) {
  return macro ? both.macro : both.micro;
}

/// Of anything whose items have an `evaluation`.
std::vector<Scores> averages_of(const auto& methods, bool macro) {
  std::vector<Scores> averages;
  for (const auto& method : methods) averages.push_back(average_of(method.evaluation, macro));
  return averages;
}

/// Fills in the classes' scores and both averages from the queries' scores.
void average_queries(Evaluation& evaluation);

/// "3 without a label, 2 with too few classmates", or "none".
std::string left_out_text(const LeftOut& left_out);

/// Whether `gain` would take the two.
bool have_same_queries(const Evaluation& a, const Evaluation& b);

/// The first method with the same queries as `own`, which is one of them.
const auto& baseline_of(const auto& methods, const Evaluation& own) {
  return *std::ranges::find_if(
      methods, [&](const auto& method) { return have_same_queries(method.evaluation, own); });
}

}  // namespace shapedex
