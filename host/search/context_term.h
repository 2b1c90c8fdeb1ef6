// The part of a distance that shape contexts give.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "host/segments/model_list.h"
#include "shapedex/search.h"

namespace shapedex {

class ContextTerm {
 public:
  /// Whether a metric has this term. Throws a UsageError if it has not, but has settings for it.
  static bool is_in(const Recipe& recipe, const Metric& metric);

  ContextTerm(const Encoder& encoder, const Metric& metric);

  /// The most that it adds to a distance.
  [[nodiscard]] float weight() const { return weight_; }
  [[nodiscard]] bool is_symmetric() const { return is_symmetric_; }
  [[nodiscard]] std::uint64_t model_bytes() const { return encoder_->contexts().field_bytes(); }
  [[nodiscard]] double core_seconds(double pairs) const { return pairs * pair_seconds_; }

  /// Gets the number of pairs that have just been matched, about once a second.
  using Matched = std::function<void(std::size_t pairs)>;

  /// Gathers any pairs of two lists into calls of a good size. Pairs of one row should come
  /// together. Distances must stay where they are until `finish`.
  class Batch {
   public:
    Batch(const ContextTerm& term, kernels::Backend& backend, ModelList rows, ModelList columns,
          Matched matched);

    void add(std::uint32_t row, std::uint32_t column, float& distance);
    void finish();

   private:
    struct Wanted {
      std::uint32_t row, column;
      float* distance;
    };

    const ContextTerm* term_;
    kernels::Backend* backend_;
    ModelList rows_, columns_;
    Matched matched_;
    std::vector<Wanted> wanted_;
  };

  /// Adds the term to each of [row][column], whose other terms are symmetric.
  void add_to(std::span<float> tile, kernels::Backend& backend, ModelList rows, ModelList columns,
              const Matched& matched) const;

  [[nodiscard]] std::size_t batch_pairs() const { return batch_pairs_; }

 private:
  const Encoder* encoder_;
  kernels::contexts::Matcher matcher_;
  kernels::contexts::PairingRules rules_;
  float weight_;
  bool is_symmetric_;
  double pair_seconds_;
  std::size_t batch_pairs_;
};

}  // namespace shapedex
