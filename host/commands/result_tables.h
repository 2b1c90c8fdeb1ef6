// The tables that `eval`, `duplicates` and `diff` print.
#pragma once

#include <span>

#include "host/commands/table.h"
#include "shapedex/duplicates.h"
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

/// A row to a pair; but for a terminal, a line to a file, within 120 columns.
void print_pairs(Console& console, Format format, const Index& index, const Duplicates& found);

/// Of the object that `diff` prints as JSON.
Json::Members diff_members(const Diff& found);

/// Such as "1.25 MB".
std::string size_text(std::uint64_t bytes);

}  // namespace shapedex::commands
