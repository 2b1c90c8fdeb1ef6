#pragma once

#include "host/descriptor/histogram.h"
#include "kernels/contexts/shapemes.h"

namespace shapedex {

/// A model's shape contexts, counted by the nearest of a codebook's.
class Shapemes final : public Histogram {
 public:
  static void check(const Recipe& recipe, const Channel& channel);
  /// Of the codebook.
  static std::unique_ptr<ChannelFitter> fitter(const Recipe& recipe, const Channel& channel,
                                               Call& call);

  Shapemes(const Recipe& recipe, const Channel& channel, ChannelPlace place);

  [[nodiscard]] std::unique_ptr<KeyPart> key() const override;

 private:
  [[nodiscard]] std::vector<std::vector<double>> sums(MeshBatch& batch) const override;

  kernels::contexts::Sampling sampling_;
  kernels::contexts::Bins bins_;
  kernels::contexts::Codebook codebook_;
};

}  // namespace shapedex
