// Retrieval scores as the Princeton Shape Benchmark defines them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "shapedex/search.h"

namespace shapedex {

/// Each from 0 to 1.
struct Scores {
  double nearest_neighbor = 0;
  double first_tier = 0;
  double second_tier = 0;
  double e_measure = 0;
  double dcg = 0;
  double mean_average_precision = 0;
};

struct Averages {
  Scores micro;
  Scores macro;
};

struct Evaluation {
  Scores micro;  ///< The mean over queries.
  Scores macro;  ///< The mean over classes.
  std::size_t models = 0;
  std::size_t queries = 0;  ///< The other models are distractors.
  std::size_t classes = 0;  ///< That have queries.
  /// If the scores above are of re-ranked distances, those of the plain ones.
  std::optional<Averages> plain = std::nullopt;
};

/// Where classes come from. With neither, a model's class is the first folder below its root.
struct LabelSource {
  std::filesystem::path file;  ///< .cla or .csv. Models that it does not name are left out.
  std::string pattern;         ///< A regular expression whose first group, in a name, is the class.
};

Evaluation evaluate(const Index& index, const LabelSource& labels, const Metric& metric = {},
                    const Options& options = {});

/// Scores a square .npy, .matrix or .csv file. Its rows are named by FILE.rows.txt or, without
/// that, are in the label file's order.
Evaluation evaluate_matrix(const std::filesystem::path& file, const LabelSource& labels,
                           const Options& options = {});

/// The same after re-ranking, for which distances must be finite and not negative.
Evaluation evaluate_reranked_matrix(const std::filesystem::path& file, const LabelSource& labels,
                                    const Options& options = {});

}  // namespace shapedex
