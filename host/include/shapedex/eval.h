// Retrieval scores as the Princeton Shape Benchmark defines them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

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

/// The best precision at a recall of at least 0.05, 0.1 and so on, up to 1.
using PrecisionCurve = std::array<double, 20>;

struct ClassScores {
  std::string name;
  std::size_t queries = 0;
  Scores scores;
};

struct QueryScores {
  std::string name;                ///< As the label file has it, if there is one.
  std::uint32_t class_number = 0;  ///< Into `Evaluation::per_class`.
  Scores scores;
};

/// Models that were not scored as queries.
struct LeftOut {
  std::size_t unlabelled = 0;  ///< The label file does not name them.
  std::size_t classless = 0;
  std::size_t too_few_classmates = 0;
  std::size_t unsampled = 0;

  [[nodiscard]] std::size_t total() const {
    return unlabelled + classless + too_few_classmates + unsampled;
  }
};

/// Distances from evenly spread queries to blocks of targets, both in the order of their classes.
struct DistanceMap {
  struct Band {
    std::string name;  ///< Of a class; empty for distractors.
    std::size_t models = 0;
  };

  std::size_t rows = 0, columns = 0;
  std::vector<float> cells;  ///< [row][column]
  std::vector<Band> row_classes, column_classes;
};

struct Evaluation {
  Scores micro;            ///< The mean over queries.
  Scores macro;            ///< The mean over classes.
  std::size_t models = 0;  ///< That were searched.
  std::size_t queries = 0;
  std::size_t classes = 0;  ///< That have queries.
  /// If the scores above are of re-ranked distances, those of the plain ones.
  std::optional<Averages> plain = std::nullopt;

  PrecisionCurve micro_precision{}, macro_precision{};
  std::vector<ClassScores> per_class{};
  std::vector<QueryScores> per_query{};
  LeftOut left_out{};
  DistanceMap map{};  ///< Empty unless `Benchmark::map_side` asks for it.
};

/// Where classes come from. With neither, a model's class is the first folder below its root.
struct LabelSource {
  std::filesystem::path file;  ///< .cla or .csv. Models that it does not name are left out.
  std::string pattern;         ///< A regular expression whose first group, in a name, is the class.
};

/// What a file's numbers are.
enum class Values {
  kUnstated,  ///< Distances. A matrix that shows itself to hold similarities is a DataError.
  kDistances,
  kSimilarities,
  kCosine,    ///< Embeddings: a vector for each model, at the distance 1 - cosine.
  kEuclidean  ///< Embeddings, at their Euclidean distance.
};

/// An index, or else a .npy, .matrix, .csv or .txt file. The models of m.npy are named by `rows`
/// and `columns`, or else by m.npy.rows.txt or m.rows.txt and the like for columns. Without names
/// it is a UsageError, unless it is `in_label_order` or a .matrix file with .cla labels. A note
/// says which order was used.
struct DistanceSource {
  std::optional<Index> index{};
  std::optional<Index> against{};  ///< The targets, if they are in another index.
  std::filesystem::path matrix{};
  Metric metric{};    ///< Of it, a matrix takes only `rerank`.
  double weight = 1;  ///< A negative one marks unstated values as similarities.
  Values values = Values::kUnstated;
  /// Names, one to a line, or a label file in the matrix's order. By default columns are the rows.
  std::filesystem::path rows{}, columns{};
  bool in_label_order = false;  ///< Holds only for a file without names.
};

/// A weighted sum of distances. The first source names the models.
struct Method {
  std::vector<DistanceSource> sources;
  /// Divides each of several sources by its interquartile range, so that units do not count.
  bool equalise = true;
};

struct Benchmark {
  LabelSource labels{};
  /// Picks and labels the targets. By default they are labelled like the queries.
  LabelSource target_labels{};
  /// Takes the queries of every `folds`th class in the labels' order, from class `fold` on, so that
  /// what is tuned on one fold can be confirmed on another.
  unsigned fold = 0, folds = 1;
  std::size_t sample = SIZE_MAX;  ///< At most this many queries, evenly spread.
  std::size_t map_side = 0;       ///< The most cells along a side of the distance map.
};

/// A query is never its own target.
Evaluation evaluate(const Method& method, const Benchmark& benchmark, const Options& options = {});

Evaluation evaluate(const Index& index, const LabelSource& labels, const Metric& metric = {},
                    const Options& options = {});

/// Scores one matrix file: see DistanceSource.
Evaluation evaluate_matrix(const std::filesystem::path& file, const LabelSource& labels,
                           const Options& options = {});

/// The same after re-ranking, for which distances must be finite and not negative.
Evaluation evaluate_reranked_matrix(const std::filesystem::path& file, const LabelSource& labels,
                                    const Options& options = {});

/// Each method's DCG over the mean of them all, less 1.
std::vector<double> normalised_dcg(std::span<const Scores> methods);

/// The scores of `b` less those of `a`, for each query and class and on average. Throws a
/// UsageError unless they have the same queries.
Evaluation gain(const Evaluation& a, const Evaluation& b);

/// The mean of trials with the same queries.
Evaluation mean_of(std::span<const Evaluation> trials);

struct Interval {
  Scores low, high;
};

/// The central 95% of the averages of resampled queries or, if `macro`, classes. It is the same in
/// every run. Of a `gain`, it is the paired interval.
Interval bootstrap(const Evaluation& evaluation, bool macro = false, std::size_t resamples = 1000);

/// The forms that SHREC tracks ask for. A model goes by its file's name, less the ending.
enum class ListStyle {
  kPlain,          ///< Lines of a name and a distance.
  kHeaded,         ///< The same below the query's name.
  kDistanceFirst,  ///< Lines of a distance and a name.
  kShapeNet        ///< Plain, without the prefix "model_", and at most 1,000 long.
};

struct ListRequest {
  ListStyle style = ListStyle::kPlain;
  std::size_t k = SIZE_MAX;
};

/// Writes a file for each query, nearest target first, and returns their number. Labels only pick
/// the models, and need no classes. Replaces only earlier lists.
std::size_t write_ranked_lists(const Method& method, const Benchmark& benchmark,
                               const ListRequest& request, const std::filesystem::path& folder,
                               const Options& options = {});

}  // namespace shapedex
