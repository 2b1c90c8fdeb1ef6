#include "kernels/contexts/pairing.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "kernels/octahedron.h"

namespace shapedex::kernels::contexts {
namespace {

// What each transform does to the cells of an outline, and which transform undoes it.
struct Turns {
  std::array<Outline::Occupancy, kTransformCount> source_cell;
  std::array<std::size_t, kTransformCount> inverse;
  std::size_t third_axis_flip = 0;

  Turns() {
    constexpr int kSide = Outline::kSide;
    constexpr double kMiddle = (kSide - 1) / 2.0;
    for (std::size_t t = 0; t < kTransformCount; ++t) {
      const Transform& turn = transforms()[t];
      for (int cell = 0; cell < kSide * kSide * kSide; ++cell) {
        const std::array at{cell / kSide / kSide, cell / kSide % kSide, cell % kSide};
        int image = 0;
        for (const double to : turn({at[0] - kMiddle, at[1] - kMiddle, at[2] - kMiddle})) {
          image = image * kSide + static_cast<int>(to + kMiddle);
        }
        source_cell[t][image] = cell;
      }
      if (turn({1, 2, 3}) == Direction{1, 2, -3}) third_axis_flip = t;
      const auto undoes = [&](const Transform& u) {
        return u(turn({1, 2, 3})) == Direction{1, 2, 3};
      };
      inverse[t] =
          std::find_if(transforms().begin(), transforms().end(), undoes) - transforms().begin();
    }
  }
};

const Turns& turns() {
  static const Turns tables;
  return tables;
}

int l1(const Outline::Occupancy& a, const Outline::Occupancy& b) {
  int sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

// Any order will do that depends only on the two models.
bool comes_first(const ModelView& a, const ModelView& b) {
  if (a.cloud.size() != b.cloud.size()) return a.cloud.size() < b.cloud.size();
  return std::memcmp(a.cloud.data(), b.cloud.data(), a.cloud.size_bytes()) <= 0;
}

Side side_of(const ModelView& model, std::size_t transform) {
  Side side{model.number};
  std::copy_n(transforms()[transform].axis.begin(), 3, side.axis);
  std::copy_n(transforms()[transform].sign.begin(), 3, side.sign);
  return side;
}

Triple heaviness(const ModelView& model, const Side& side) {
  const Triple& own = model.outline->heaviness;
  return {own[side.axis[0]], own[side.axis[1]], own[side.axis[2]]};
}

// The paper says only that position tells linearly less as a shape gets more symmetric. Here it
// falls from a third for a rod to nothing for a ball. So does appearance, where frames differ.
Triple derived_gamma(const Outline& a, const Outline& b, Frame frame) {
  const auto unevenness = [](const Outline& outline) {
    const auto [least, most] = std::ranges::minmax(outline.heaviness);
    return 1 - least / most;
  };
  const float position = (unevenness(a) + unevenness(b)) / 6;
  const float appearance = frame == Frame::kModel ? 0 : position;
  return {1 - appearance - position, appearance, position};
}

}  // namespace

Pairing::Pairing(const PairingRules& rules, const ModelView& model)
    : rules_(rules), model_(model), turned_(rules.relabel ? kTransformCount : 0) {
  const Outline::Occupancy own = model.outline->occupancy;
  for (std::size_t t = 0; t < turned_.size(); ++t) {
    std::ranges::transform(turns().source_cell[t], turned_[t].begin(),
                           [&](std::uint8_t cell) { return own[cell]; });
  }
}

std::size_t Pairing::best_transform(const Outline& other, bool turn_own) const {
  constexpr std::size_t kRotations = kTransformCount / 2;
  const bool must_mirror =
      rules_.distinguish_mirrors && model_.outline->left_handed != other.left_handed;
  if (!rules_.relabel) return must_mirror ? turns().third_axis_flip : 0;

  const std::size_t first = must_mirror ? kRotations : 0;
  const std::size_t end = rules_.distinguish_mirrors ? first + kRotations : kTransformCount;
  const auto& inverse = turns().inverse;
  std::size_t best = first;
  int least = std::numeric_limits<int>::max();
  for (std::size_t t = first; t < end; ++t) {
    const int distance = l1(turned_[turn_own ? t : inverse[t]], other.occupancy);
    if (distance >= least) continue;
    least = distance;
    best = t;
  }
  return best;
}

Pair Pairing::with(const ModelView& other) const {
  // Sectors are not closed under the transforms, so it matters which of the two is turned.
  const bool turn_own = rules_.turn_rows || comes_first(model_, other);
  const std::size_t best = best_transform(*other.outline, turn_own);
  Pair pair{side_of(model_, turn_own ? best : 0), side_of(other, turn_own ? 0 : best), {}};
  std::ranges::copy(rules_.alpha.value_or(heaviness(model_, pair.rows)), pair.weights.alpha);
  std::ranges::copy(rules_.beta.value_or(heaviness(other, pair.columns)), pair.weights.beta);
  std::ranges::copy(
      rules_.gamma ? *rules_.gamma : derived_gamma(*model_.outline, *other.outline, rules_.frame),
      pair.weights.gamma);
  return pair;
}

}  // namespace shapedex::kernels::contexts
