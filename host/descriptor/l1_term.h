#pragma once

#include <deque>

#include "host/descriptor/distance.h"
#include "host/descriptor/histogram.h"
#include "host/runtime/kept.h"
#include "kernels/device_copies.h"

namespace shapedex {

/// The weighted sum of L1 over histograms, each under its own best transform, and over size. One
/// call of a back end takes them all, so that their bounds prune together.
class L1Term final : public Term {
 public:
  explicit L1Term(Metric metric) : metric_(std::move(metric)) {}

  void add(const Histogram& histogram);
  void add_size();

  [[nodiscard]] Costs costs() const override { return costs_; }
  [[nodiscard]] Pruning pruning() const override { return Pruning::kByBounds; }
  [[nodiscard]] PruningCosts pruning_costs() const override;
  void keep(const ModelList& columns, const Engine& engine) override;
  void leave_device() const override;
  void fill(const Tile& tile, std::span<float> out) const override;
  [[nodiscard]] std::optional<kernels::SearchResult> nearest(
      const Tile& tile, std::size_t k, std::span<const float> limits) const override;

  /// These two are of its first histogram.
  [[nodiscard]] std::size_t transforms() const { return exact_.front()->symmetry.transforms(); }
  [[nodiscard]] std::vector<std::uint16_t> as_compared(const ModelList& models, std::size_t model,
                                                       std::size_t pose) const;

 private:
  // A pointer to each model's values.
  struct List {
    std::vector<const std::uint16_t*> pointers;
    std::deque<std::vector<std::uint16_t>> made;  // Those that are not stored as they are.
  };

  // A histogram, its bound or the size, as the metric compares it.
  struct Part {
    Part(std::size_t field, kernels::Symmetry symmetry, float unit)
        : field(field), symmetry(std::move(symmetry)), unit(unit) {}

    std::size_t field;  // That of the pose stands for the size.
    kernels::Symmetry symmetry;
    float unit;
    // If not empty, a model whose pose is left-handed is mirrored by this permutation.
    std::span<const std::uint16_t> mirror;
    Lazy<List> kept;
    mutable std::atomic<bool> is_kept_checked = false;
    mutable kernels::DeviceCopies copies;
  };

  class Operands;

  Part& add_part(std::size_t field, kernels::Symmetry symmetry, float unit);
  [[nodiscard]] List list(const Part& part, const ModelList& models) const;

  Metric metric_;
  std::optional<Engine> engine_;  // Outlives the copies on its GPUs.
  ModelList kept_;
  std::vector<std::unique_ptr<Part>> parts_;
  std::vector<const Part*> exact_;
  std::vector<const Part*> bounds_;  // One by one, something cheap that is never farther.
  Costs costs_{.gpu_cores = 270};
};

}  // namespace shapedex
