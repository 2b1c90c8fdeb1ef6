// A metric, as a sum of terms that the chosen channels bring.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/descriptor/encoder.h"
#include "host/runtime/call.h"

namespace shapedex {

/// The channels that a metric names, or else all, as places in `channel_names` and in that order.
/// Throws a UsageError for an unknown one.
std::vector<std::size_t> chosen_channels(const Recipe& recipe, const Metric& metric);

/// Sizes are told apart from 2^-32 to 2^32 metres. Steps of 0.07% then fill 16 bits.
inline constexpr double kSizeDoublings = 64;
inline constexpr double kStepsPerDoubling = 1024;

/// How often the least size has to be doubled to give this mean radius: 0 to kSizeDoublings.
double doublings_of(const PoseRecord& pose, const Metric& metric);

bool is_left_handed(const PoseRecord& pose);

/// Two lists of models to compare, and where.
struct Tile {
  ModelList rows, columns;
  kernels::Backend& backend;
  Call& call;
  /// A long call tells it how many pairs it has just matched, about once a second.
  std::function<void(std::size_t pairs)> matched = [](std::size_t) {};
};

struct ModelPair {
  std::uint32_t row, column;
};

/// What some channels add to a distance. Its const functions may be called from several threads at
/// once. They check the sums of all that they read, and every device gives the same bits.
class Term {
 public:
  struct Costs {
    std::uint64_t model_bytes = 0;  ///< Of a model in a tile.
    double pair_seconds = 0;        ///< On one core.
    /// How many cores an H100 equals at it: see kernels/cuda/README.md. This is the least, for
    /// shape contexts.
    double gpu_cores = 40;
  };

  /// How it comes to a row's nearest.
  enum class Pruning {
    kNone,      ///< From whole tiles.
    kByBounds,  ///< It compares only the pairs that a bound leaves, but each at a higher cost.
    kInKernel   ///< It compares every pair, and never stores a tile.
  };

  /// What pruning by bounds spends on the CPU, over what `fill` does on as many pairs.
  struct PruningCosts {
    double bounds = 1;    ///< On every pair.
    double refining = 0;  ///< On those that they leave.
  };

  virtual ~Term() = default;

  [[nodiscard]] virtual Costs costs() const = 0;
  [[nodiscard]] virtual Pruning pruning() const { return Pruning::kNone; }
  [[nodiscard]] virtual PruningCosts pruning_costs() const { return {}; }
  [[nodiscard]] virtual bool is_symmetric() const { return true; }
  /// The most that it adds, if it is so slow that a shortlist spares it. Otherwise 0.
  [[nodiscard]] virtual float ceiling() const { return 0; }

  /// Parts of this list will be the columns again and again, on this engine.
  virtual void keep(const ModelList& /*columns*/, const Engine& /*engine*/) {}
  /// Gives up for good what it keeps on a GPU, which has run out of memory.
  virtual void leave_device() const {}

  /// [row][column]
  virtual void fill(const Tile& tile, std::span<float> out) const = 0;
  /// Pairs of one row come together.
  [[nodiscard]] virtual std::vector<float> of_pairs(const Tile& tile,
                                                    std::span<const ModelPair> pairs) const;
  /// Each row's `k` nearest within its limit, if it has a way that needs no whole tile.
  [[nodiscard]] virtual std::optional<kernels::SearchResult> nearest(
      const Tile& /*tile*/, std::size_t /*k*/, std::span<const float> /*limits*/) const {
    return std::nullopt;
  }
  /// The same for rows that are the columns, each leaving itself out, if it can use each pair
  /// twice.
  [[nodiscard]] virtual std::optional<kernels::SearchResult> nearest_others(
      const Tile& /*tile*/, std::size_t /*k*/, float /*radius*/) const {
    return std::nullopt;
  }
};

/// Its functions are those of a Term, for the sum of all. The encoder must outlive it.
class Distance {
 public:
  /// Throws a UsageError if the metric does not fit the recipe or is out of its limits.
  Distance(const Encoder& encoder, Metric metric);

  [[nodiscard]] const Metric& metric() const { return metric_; }
  [[nodiscard]] std::span<const ChannelKind* const> channels() const { return channels_; }

  /// Null if it has no such term.
  template <class SomeTerm>
  [[nodiscard]] SomeTerm* find() const {
    for (const auto& term : terms_) {
      if (auto* const found = dynamic_cast<SomeTerm*>(term.get())) return found;
    }
    return nullptr;
  }
  /// For a channel to add itself to. Channels that ask for one class share it.
  template <class SomeTerm>
  SomeTerm& term() {
    if (find<SomeTerm>() == nullptr) terms_.push_back(std::make_unique<SomeTerm>(metric_));
    return *find<SomeTerm>();
  }

  [[nodiscard]] Term::Costs costs() const;
  [[nodiscard]] Term::Pruning pruning() const {
    return terms_.size() == 1 ? terms_[0]->pruning() : Term::Pruning::kNone;
  }
  [[nodiscard]] Term::PruningCosts pruning_costs() const { return terms_[0]->pruning_costs(); }
  /// While a tile is filled.
  [[nodiscard]] std::size_t pair_bytes() const {
    return sizeof(float) * (terms_.size() > 1 ? 2 : 1);
  }
  [[nodiscard]] bool is_symmetric() const;
  [[nodiscard]] float ceiling() const;

  void keep(const ModelList& columns, const Engine& engine);
  void leave_device() const;

  /// Under a shortlist, it leaves out the terms that have a ceiling.
  void fill(const Tile& tile, std::span<float> out) const;
  [[nodiscard]] std::vector<float> of_pairs(const Tile& tile,
                                            std::span<const ModelPair> pairs) const;
  [[nodiscard]] kernels::SearchResult nearest(const Tile& tile, std::size_t k,
                                              std::span<const float> limits) const;
  [[nodiscard]] std::optional<kernels::SearchResult> nearest_others(const Tile& tile, std::size_t k,
                                                                    float radius) const;

 private:
  Metric metric_;
  std::vector<const ChannelKind*> channels_;
  std::vector<std::unique_ptr<Term>> terms_;
};

/// What `Backend::nearest` would give, from every distance of a tile. There is a limit for each
/// row.
kernels::SearchResult nearest_in(std::span<const float> tile, std::size_t k,
                                 std::span<const float> limits);

}  // namespace shapedex
