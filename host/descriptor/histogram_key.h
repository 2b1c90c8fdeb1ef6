#pragma once

#include "host/descriptor/harmonics.h"
#include "host/descriptor/histogram.h"

namespace shapedex {

/// A histogram, pooled into [cell][point]: cells of its scalars, and the targets of its vectors.
/// Each cell gives the lengths of its harmonics, which no rotation changes.
class HistogramKey final : public KeyPart {
 public:
  /// For bins that have no neighbours: each is a cell.
  explicit HistogramKey(const Histogram& histogram);
  HistogramKey(const Histogram& histogram, const kernels::Grid& grid);

  [[nodiscard]] std::size_t size() const override { return cells_ * harmonics_.set_sizes.size(); }
  /// Its length is about its weight. The rest is room for sets that overlap.
  [[nodiscard]] double reach() const override { return 2 * weight_; }
  void write(const ModelList& models, std::size_t model, std::span<float> out) const override;

 private:
  void add_pose(const std::uint16_t* bins, std::span<float> out) const;

  const Histogram* histogram_;
  float weight_;
  std::size_t cells_;
  std::vector<std::uint16_t> pool_of_bin_;
  Harmonics harmonics_;
};

}  // namespace shapedex
