#pragma once

#include <array>
#include <string_view>

#include "shapedex/eval.h"

namespace shapedex {

struct Measure {
  std::string_view key;
  std::string_view title;
  double Scores::*value;
};

inline constexpr std::array<Measure, 6> kMeasures{
    {{"nn", "NN", &Scores::nearest_neighbor},
     {"ft", "FT", &Scores::first_tier},
     {"st", "ST", &Scores::second_tier},
     {"e", "E", &Scores::e_measure},
     {"dcg", "DCG", &Scores::dcg},
     {"map", "mAP", &Scores::mean_average_precision}}};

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

}  // namespace shapedex
