// What a metric compares, and the descriptors that a back end needs for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "host/search/context_term.h"
#include "host/segments/model_list.h"
#include "shapedex/search.h"

namespace shapedex {

/// The recipe's channels that a metric names, in the recipe's order. Throws a UsageError for an
/// unknown one.
std::vector<std::size_t> chosen_channels(const Recipe& recipe, const Metric& metric);

/// Sizes are told apart from 2^-32 to 2^32 metres.
inline constexpr double kSizeDoublings = 64;

/// How often the least size has to be doubled to give this mean radius: 0 to kSizeDoublings.
double doublings_of(const PoseRecord& pose, const Metric& metric);

/// One term of a distance.
struct Term {
  enum class Values {
    kStored,       ///< The field as it is.
    kRightHanded,  ///< The field, mirrored if the model's pose is left-handed.
    kSize          ///< One bin, made from the pose.
  };

  Values values;
  std::size_t field;
  const kernels::Symmetry* symmetry;
  float unit;
  std::span<const std::uint16_t> mirror;  ///< The permutation for kRightHanded.
};

class MetricTerms {
 public:
  /// Throws a UsageError if the metric does not fit the recipe or is out of its limits.
  MetricTerms(const Encoder& encoder, Metric metric);
  MetricTerms(const MetricTerms&) = delete;
  MetricTerms& operator=(const MetricTerms&) = delete;

  [[nodiscard]] const Metric& metric() const { return metric_; }
  /// One to each of `chosen_channels`, and then one for size if that counts. Beside shape contexts
  /// there may be none.
  [[nodiscard]] std::span<const Term> exact() const { return exact_; }
  /// Term by term, something cheap that is never farther.
  [[nodiscard]] std::span<const Term> bounds() const { return bounds_; }
  /// It has no bound.
  [[nodiscard]] const std::optional<ContextTerm>& contexts() const { return contexts_; }

  /// What a model in a tile costs.
  [[nodiscard]] std::uint64_t model_bytes() const { return model_bytes_; }
  /// About how long one core takes over this many exact distances.
  [[nodiscard]] double core_seconds(double pairs) const;

 private:
  void add_channel(const Encoder& encoder, std::size_t channel);
  const kernels::Symmetry* identity(std::size_t bins, std::size_t poses = 1);

  Metric metric_;
  std::deque<kernels::Symmetry> symmetries_;
  std::vector<Term> exact_;
  std::vector<Term> bounds_;
  std::optional<ContextTerm> contexts_;
  std::uint64_t model_bytes_ = 0;
};

/// Some terms of a comparison of two lists, as a back end takes them.
class Operands {
 public:
  /// Throws a DataError if a descriptor is damaged.
  Operands(std::span<const Term> terms, const Metric& metric, ModelList rows, ModelList columns,
           bool check_columns = true);
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  std::vector<kernels::MatchChannel> channels;

 private:
  kernels::DescriptorList list(const Term& term, const Metric& metric, const ModelList& models,
                               bool check);

  std::vector<const std::uint16_t*> pointers_;  // Of all lists. It never has to grow.
  std::deque<std::vector<std::uint16_t>> made_;
};

/// Backend::nearest by the terms of channels, checking all that it reads of the models.
kernels::SearchResult nearest_by_channels(kernels::Backend& backend, const MetricTerms& terms,
                                          ModelList rows, ModelList columns, std::size_t k,
                                          std::span<const float> limits);

}  // namespace shapedex
