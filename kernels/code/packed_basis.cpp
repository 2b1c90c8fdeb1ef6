#include "kernels/code/packed_basis.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace shapedex::kernels::code {
namespace {

static_assert(std::endian::native == std::endian::little);

void append_float(PackedBasis& bytes, float value) {
  for (const std::uint8_t byte : std::bit_cast<std::array<std::uint8_t, sizeof value>>(value))
    bytes.push_back(byte);
}

// Takes it off the front. No fitted number comes near the limit, within which sums stay finite.
float take_float(std::span<const std::uint8_t>& bytes) {
  constexpr float kLargest = 1e6F;
  float value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes = bytes.subspan(sizeof value);
  if (!(std::abs(value) < kLargest)) throw std::invalid_argument("the projection is damaged");
  return value;
}

}  // namespace

Folding::Folding(const Symmetry& symmetry)
    : orbit_of_(symmetry.bins, UINT32_MAX),
      weights_(symmetry.transforms() > 1 ? kKinds : 1, std::vector<double>(symmetry.bins)) {
  for (std::size_t first = 0; first < symmetry.bins; ++first) {
    if (orbit_of_[first] != UINT32_MAX) continue;
    std::vector<std::size_t> members;
    double visits = 0;
    for (std::size_t number = 0; number < symmetry.transforms(); ++number) {
      const Transform& transform = transforms()[number];
      if (transform.axis[0] != 0) continue;
      const std::size_t bin = symmetry.permutation(number)[first];
      if (orbit_of_[bin] == UINT32_MAX) members.push_back(bin);
      orbit_of_[bin] = orbits_;
      ++visits;
      for (std::size_t kind = 0; kind < kinds(); ++kind)
        weights_[kind][bin] += sign_of(kind, transform, 0);
    }
    const double scale = std::sqrt(static_cast<double>(members.size())) / visits;
    for (std::vector<double>& weights : weights_) {
      for (const std::size_t bin : members) weights[bin] *= scale;
    }
    ++orbits_;
  }
}

std::vector<double> Folding::fold(std::size_t kind, std::span<const double> bins) const {
  std::vector<double> orbits(orbits_);
  for (std::size_t bin = 0; bin < bins.size(); ++bin)
    orbits[orbit_of_[bin]] += weights_[kind][bin] * bins[bin];
  return orbits;
}

std::vector<double> Folding::unfold(std::size_t kind, std::span<const double> orbits) const {
  std::vector<double> bins(orbit_of_.size());
  for (std::size_t bin = 0; bin < bins.size(); ++bin)
    bins[bin] = weights_[kind][bin] * orbits[orbit_of_[bin]];
  return bins;
}

PackedBasis pack(std::span<const double> mean, std::vector<FoldedAxis> axes, float least_length) {
  PackedBasis bytes;
  append_float(bytes, least_length);
  for (const double value : mean) append_float(bytes, static_cast<float>(value));
  std::ranges::stable_sort(axes, {}, &FoldedAxis::kind);
  for (const auto& [kind, weights] : axes) {
    // The largest weight becomes positive, which settles the sign that an eigenvector leaves open.
    const double step = std::ranges::max(weights, {}, [](double w) { return std::abs(w); }) / 127;
    bytes.push_back(static_cast<std::uint8_t>(kind));
    append_float(bytes, static_cast<float>(std::abs(step)));
    for (const double weight : weights)
      bytes.push_back(static_cast<std::uint8_t>(std::lround(weight / step)));
  }
  return bytes;
}

Basis unpack(const Symmetry& symmetry, std::span<const std::uint8_t> bytes) {
  const Folding folding(symmetry);
  const bool turns = folding.kinds() > 1;
  const std::size_t head = sizeof(float) * (1 + folding.orbits());
  const std::size_t row = 1 + sizeof(float) + folding.orbits();
  if (bytes.size() <= head || (bytes.size() - head) % row != 0 ||
      (bytes.size() - head) / row > (turns ? kMaxTriples : kMaxInvariants))
    throw std::invalid_argument("the projection was not fitted to these axes");

  Basis basis;
  if (turns) basis.sizes.poses = symmetry.poses;
  basis.least_length = std::abs(take_float(bytes));
  std::vector<double> folded(folding.orbits());
  const auto append_unfolded = [&](std::size_t kind, std::vector<float>& to) {
    for (const double value : folding.unfold(kind, folded)) to.push_back(static_cast<float>(value));
  };
  for (double& value : folded) value = take_float(bytes);
  append_unfolded(0, basis.mean);

  for (std::size_t kind = 0; !bytes.empty(); bytes = bytes.subspan(folded.size())) {
    if (bytes[0] < kind || bytes[0] >= folding.kinds())
      throw std::invalid_argument("the projection is damaged");
    kind = bytes[0];
    bytes = bytes.subspan(1);
    const double step = take_float(bytes);
    for (std::size_t i = 0; i < folded.size(); ++i)
      folded[i] = step * static_cast<std::int8_t>(bytes[i]);
    append_unfolded(kind, basis.axes);
    ++(turns ? basis.sizes.triples[kind] : basis.sizes.invariants);
  }
  return basis;
}

float set_lengths(std::span<Basis> channels, std::span<const double> weights) {
  double turning_weight = 0;
  double all_weight = 0;
  std::size_t turning_values = 0;
  std::size_t invariants = 0;
  for (std::size_t c = 0; c < channels.size(); ++c) {
    const Sizes& sizes = channels[c].sizes;
    all_weight += weights[c];
    turning_weight += sizes.all_triples() > 0 ? weights[c] : 0;
    turning_values += 3 * sizes.all_triples();
    invariants += sizes.invariants;
  }
  // No invariant channel is longer than the triples may be, or its largest values would be clamped.
  const double heaviest = std::max(turning_weight, std::ranges::max(weights));
  constexpr double kFloatSlack = 0.999;  // Lengths are scaled in float32.
  const double unit =
      kFloatSlack *
      std::min(
          (kMaxTurningLength - rounding_allowance(turning_values)) / std::sqrt(heaviest),
          (kMaxLength - rounding_allowance(turning_values + invariants)) / std::sqrt(all_weight));
  for (std::size_t c = 0; c < channels.size(); ++c)
    channels[c].length = static_cast<float>(unit * std::sqrt(weights[c]));
  return static_cast<float>(1 / (std::sqrt(2.0) * unit));
}

}  // namespace shapedex::kernels::code
