#pragma once

#include "host/descriptor/code.h"
#include "host/descriptor/distance.h"
#include "host/runtime/kept.h"
#include "kernels/code/backend.h"
#include "kernels/device_copies.h"

namespace shapedex {

/// The Euclidean distance between compact codes, under the one pose and transform that brings all
/// of the chosen channels nearest.
class CodeTerm final : public Term {
 public:
  explicit CodeTerm(const Metric& metric);

  void add(const Code& channel);
  [[nodiscard]] const kernels::code::Metric& metric() const { return metric_; }

  [[nodiscard]] std::span<const std::size_t> chosen() const { return chosen_; }

  [[nodiscard]] Costs costs() const override;
  [[nodiscard]] Pruning pruning() const override { return Pruning::kInKernel; }
  void keep(const ModelList& columns, const Engine& engine) override;
  void leave_device() const override { copies_.give_up(); }
  void fill(const Tile& tile, std::span<float> out) const override;
  [[nodiscard]] std::optional<kernels::SearchResult> nearest(
      const Tile& tile, std::size_t k, std::span<const float> limits) const override;
  [[nodiscard]] std::optional<kernels::SearchResult> nearest_others(const Tile& tile, std::size_t k,
                                                                    float radius) const override;

  /// Checked records, as the kernels take them.
  struct List {
    std::vector<const std::int8_t*> records;
    std::vector<std::uint8_t> mirrored;

    [[nodiscard]] kernels::code::Models models() const { return {records, mirrored}; }
  };
  [[nodiscard]] List list(const ModelList& models) const;

 private:
  struct Operands;

  bool distinguishes_mirrors_;
  const CodeRecord* record_ = nullptr;
  std::vector<std::size_t> chosen_;
  kernels::code::Metric metric_;
  std::optional<Engine> engine_;  // Outlives the copies on its GPUs.
  ModelList kept_;
  Lazy<List> kept_list_;
  mutable kernels::DeviceCopies copies_;
};

}  // namespace shapedex
