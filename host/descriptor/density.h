#pragma once

#include "host/descriptor/histogram.h"

namespace shapedex {

/// The density of some features, sampled on a grid (Akgül et al. 2009).
class Density final : public Histogram {
 public:
  static void check(const Recipe& recipe, const Channel& channel);
  /// Of ranges and bandwidths.
  static std::unique_ptr<ChannelFitter> fitter(const Recipe& recipe, const Channel& channel,
                                               Call& call);

  Density(const Recipe& /*recipe*/, const Channel& channel, ChannelPlace place)
      : Density(channel, grid_of(channel), place) {}

  /// Throws a DataError if a range or a bandwidth is missing.
  static kernels::Grid grid_of(const Channel& channel);

  [[nodiscard]] const kernels::Grid* grid() const override { return &grid_; }
  [[nodiscard]] std::unique_ptr<KeyPart> key() const override;

 private:
  Density(const Channel& channel, kernels::Grid grid, ChannelPlace place);

  [[nodiscard]] std::vector<std::vector<double>> sums(MeshBatch& batch) const override;

  kernels::Grid grid_;
};

}  // namespace shapedex
