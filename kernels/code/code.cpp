#include "kernels/code/code.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace shapedex::kernels::code {
namespace {

constexpr std::size_t in_sixteens(std::size_t count) { return (count + 15) / 16 * 16; }

// The transforms that keep the first axis in place, in the order of Projection::orbits.
std::array<std::size_t, Projection::kOrbit> first_axis_keepers() {
  std::array<std::size_t, Projection::kOrbit> members{};
  for (std::size_t number = 0; number < kTransformCount; ++number) {
    const Transform& transform = transforms()[number];
    if (transform.axis[0] != 0) continue;
    std::size_t odd_bits = 0;
    for (const KindBit bit : {kOwnFlip, kAllFlips, kOrder})
      odd_bits += sign_of(bit, transform, 0) < 0 ? bit : std::size_t{0};
    members[2 * odd_bits + (transform.sign[1] < 0 ? 1 : 0)] = number;
  }
  return members;
}

// Replaces values over bins by their mean over some transforms, each with a sign.
template <class Sign>
void symmetrise(std::span<float> values, const Symmetry& symmetry,
                std::span<const std::size_t> members, const Sign& sign) {
  std::vector<double> sums(values.size());
  for (const std::size_t member : members) {
    const auto moved = symmetry.permutation(member);
    const double weight = sign(transforms()[member]) / static_cast<double>(members.size());
    for (std::size_t bin = 0; bin < values.size(); ++bin) sums[bin] += weight * values[moved[bin]];
  }
  std::ranges::copy(sums, values.begin());
}

}  // namespace

int sign_of(std::size_t kind, const Transform& transform, std::size_t i) {
  const auto& [axis, sign] = transform;
  const bool is_cyclic = (axis[0] + 1) % 3 == axis[1];
  return ((kind & kOwnFlip) != 0 ? sign[i] : 1) *
         ((kind & kAllFlips) != 0 ? sign[0] * sign[1] * sign[2] : 1) *
         ((kind & kOrder) != 0 && !is_cyclic ? -1 : 1);
}

double rounding_allowance(std::size_t values) { return std::sqrt(static_cast<double>(values)) / 2; }

std::size_t cycle(std::size_t i) {
  const auto is_wanted = [i](const Transform& transform) {
    return transform.axis[0] == static_cast<int>(i) && transform.sign == std::array{1, 1, 1};
  };
  return std::ranges::find_if(transforms(), is_wanted) - transforms().begin();  // Rotations lead.
}

std::size_t Sizes::first_triple(std::size_t kind) const {
  return std::accumulate(triples.begin(), triples.begin() + kind, std::size_t{0});
}

std::size_t Sizes::record_bytes() const {
  return turning_values() +
         std::max(in_sixteens(invariants), in_sixteens(all_triples()) - all_triples());
}

std::vector<Move> Sizes::moves(const Transform& transform) const {
  std::vector<Move> result;
  result.reserve(values());
  for (std::size_t pose = 0; pose < poses; ++pose) {
    for (std::size_t i = 0; i < 3; ++i) {
      auto from = static_cast<std::uint32_t>((3 * pose + transform.axis[i]) * all_triples());
      for (std::size_t kind = 0; kind < kKinds; ++kind) {
        const int sign = sign_of(kind, transform, i);
        for (std::size_t n = 0; n < triples[kind]; ++n) result.push_back({from++, sign});
      }
    }
  }
  for (auto from = static_cast<std::uint32_t>(result.size()); from < values(); ++from)
    result.push_back({from, 1});
  return result;
}

Layout::Layout(std::span<const Sizes> channels) {
  for (const Sizes& channel : channels) {
    if (channel.all_triples() > 0) {
      if (channel.poses - 1 >= kVisiblePoses ||
          (sizes_.all_triples() > 0 && channel.poses != sizes_.poses))
        throw std::invalid_argument("the channels of a code must have the same poses");
      sizes_.poses = channel.poses;
    }
    for (std::size_t kind = 0; kind < kKinds; ++kind) sizes_.triples[kind] += channel.triples[kind];
    sizes_.invariants += channel.invariants;
    if (std::ranges::max(channel.triples) > kMaxTriples || sizes_.all_triples() > kMaxTriples ||
        channel.invariants > kMaxInvariants || sizes_.invariants > kMaxInvariants)
      throw std::invalid_argument("a code has too many values");
  }

  Sizes earlier;
  for (const Sizes& channel : channels) {
    std::vector<std::uint32_t>& places = places_.emplace_back();
    for (std::size_t plane = 0; plane < 3 * sizes_.poses; ++plane) {
      for (std::size_t kind = 0; kind < kKinds; ++kind) {
        const std::size_t first =
            plane * sizes_.all_triples() + sizes_.first_triple(kind) + earlier.triples[kind];
        for (std::size_t n = 0; n < channel.triples[kind]; ++n) places.push_back(first + n);
      }
    }
    for (std::size_t n = 0; n < channel.invariants; ++n)
      places.push_back(sizes_.turning_values() + earlier.invariants++);
    for (std::size_t kind = 0; kind < kKinds; ++kind)
      earlier.triples[kind] += channel.triples[kind];
  }
}

std::vector<std::int8_t> Layout::record(std::span<const std::vector<std::int8_t>> codes) const {
  std::vector<std::int8_t> bytes(sizes_.record_bytes());
  for (std::size_t channel = 0; channel < places_.size(); ++channel) {
    for (std::size_t i = 0; i < places_[channel].size(); ++i)
      bytes[places_[channel][i]] = codes[channel][i];
  }
  return bytes;
}

std::vector<bool> Layout::values_of(std::span<const std::size_t> channels) const {
  std::vector<bool> chosen(sizes_.values());
  for (const std::size_t channel : channels) {
    for (const std::uint32_t place : places_[channel]) chosen[place] = true;
  }
  return chosen;
}

Projection::Projection(const Symmetry& symmetry, Basis basis) : basis_(std::move(basis)) {
  const Sizes& sizes = basis_.sizes;
  const bool turns = symmetry.transforms() == kTransformCount;
  const std::size_t rows = turns ? sizes.all_triples() : sizes.invariants;
  if (rows == 0 || rows != sizes.all_triples() + sizes.invariants ||
      symmetry.poses != (turns ? sizes.poses : 1) || bins() != symmetry.bins ||
      basis_.axes.size() != rows * bins())
    throw std::invalid_argument("a projection does not fit its grid");
  if (turns) {
    fold(symmetry);
    return;
  }
  columns_ = in_sixteens(bins());
  matrix_.resize(rows * columns_);
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(&basis_.axes[row * bins()], bins(), &matrix_[row * columns_]);
}

void Projection::fold(const Symmetry& symmetry) {
  std::array<std::size_t, kTransformCount> all{};
  std::iota(all.begin(), all.end(), 0);
  symmetrise(basis_.mean, symmetry, all, [](const Transform&) { return 1; });

  const auto members = first_axis_keepers();
  std::vector<std::size_t> firsts;  // The least bin of each orbit.
  std::vector<float> shares;        // A bin on a mirror plane is in its orbit several times.
  for (std::size_t bin = 0; bin < bins(); ++bin) {
    const auto image = [&](std::size_t member) { return symmetry.permutation(member)[bin]; };
    if (image(std::ranges::min(members, {}, image)) < bin) continue;
    firsts.push_back(bin);
    shares.push_back(1.0F / std::ranges::count(members, bin, image));
  }
  columns_ = in_sixteens(firsts.size());

  orbits_.resize(3 * kOrbit * columns_);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto cycled_back = symmetry.permutation(cycle((3 - axis) % 3));
    for (std::size_t m = 0; m < kOrbit; ++m) {
      const auto moved = symmetry.permutation(members[m]);
      for (std::size_t column = 0; column < firsts.size(); ++column)
        orbits_[(axis * kOrbit + m) * columns_ + column] = cycled_back[moved[firsts[column]]];
    }
  }

  matrix_.resize(basis_.sizes.all_triples() * columns_);
  for (std::size_t kind = 0, row = 0; kind < kKinds; ++kind) {
    for (; row < basis_.sizes.first_triple(kind + 1); ++row) {
      const auto axis = std::span(basis_.axes).subspan(row * bins(), bins());
      symmetrise(axis, symmetry, members,
                 [kind](const Transform& transform) { return sign_of(kind, transform, 0); });
      for (std::size_t column = 0; column < firsts.size(); ++column)
        matrix_[row * columns_ + column] = shares[column] * axis[firsts[column]];
    }
  }
}

}  // namespace shapedex::kernels::code
