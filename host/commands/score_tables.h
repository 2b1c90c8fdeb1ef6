// What `eval --show` prints.
#pragma once

#include <span>

#include "host/commands/table.h"
#include "shapedex/report.h"

namespace shapedex::commands {

/// A map of more cells would be no clearer on a screen.
inline constexpr std::size_t kMapSide = 720;

enum class ScoreTable { kScores, kSummary, kClasses, kQueries, kCurve, kGains };

struct ScoreLayout {
  ScoreTable table = ScoreTable::kScores;
  bool macro = false;
  std::size_t resamples = 0;  ///< For intervals, if there are any.
};

void print_scores(const ScoreLayout& layout, Format format, std::span<const ScoredMethod> methods,
                  Console& console);

}  // namespace shapedex::commands
