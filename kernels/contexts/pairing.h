// How two models are set side by side: the relabelling of their axes, and the weights.
//
// Principal axes swap and flip between models of one kind, and trying all 48 relabellings would
// cost 48 matches. The outlines choose one instead. Every back end takes that choice from here.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kernels/contexts/model.h"

namespace shapedex::kernels::contexts {

using Triple = std::array<float, 3>;

struct PairingRules {
  bool relabel;              ///< Or else each model keeps the order and signs of its axes.
  bool distinguish_mirrors;  ///< Only compare the meshes by the same hand.
  /// Always turn the rows, which gives up symmetry but lets the columns keep their histograms.
  bool turn_rows;
  Frame frame;
  /// Each sums to 1. One that is missing is derived from the models' axes.
  std::optional<Triple> alpha, beta, gamma;
};

/// A model, and its number among the clouds of a call.
struct ModelView {
  const Outline* outline;
  Cloud cloud;
  std::uint32_t number;
};

/// Pairs one model, which gives the rows, with any others. If alpha and beta are equal or both
/// derived, and the rows need not be the ones turned, exchanging two models transposes their cost
/// matrix exactly.
class Pairing {
 public:
  Pairing(const PairingRules& rules, const ModelView& model);

  [[nodiscard]] Pair with(const ModelView& other) const;

 private:
  [[nodiscard]] std::size_t best_transform(const Outline& other, bool turn_own) const;

  PairingRules rules_;
  ModelView model_;
  std::vector<Outline::Occupancy> turned_;
};

}  // namespace shapedex::kernels::contexts
