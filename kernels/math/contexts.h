// The formulas of shape contexts for one sample at a time, on the host and in CUDA kernels.
#pragma once

#include "kernels/context_backend.h"
#include "kernels/math/scalar.h"

namespace shapedex::kernels::math {

SHAPEDEX_FORMULA float above(float a, float b) { return a > b ? 1.0F : 0.0F; }

#include "kernels/math/contexts-inl.h"

SHAPEDEX_FORMULA Vec3<float> place_of(const contexts::Sample& sample, const contexts::Side& side) {
  const auto coordinate = [&](int i) {
    const int axis = side.axis[i];
    const int value = axis == 0 ? sample.at[0] : axis == 1 ? sample.at[1] : sample.at[2];
    return static_cast<float>(side.sign[i] * value) * contexts::Sample::kStep;
  };
  return {coordinate(0), coordinate(1), coordinate(2)};
}

/// The first axis faces the centre, and the second is the model's first, projected across it. The
/// paper leaves two cases open: a sample at the centre keeps the model's axes, and one on the first
/// axis projects the second.
SHAPEDEX_FORMULA void face_the_centre(Viewpoint<float>& view) {
  const float distance = length(view.place);
  if (distance == 0) return;
  const Vec3<float> inward = view.place * (-1 / distance);
  const Vec3<float> guide = absolute(inward.x) < 0.999F ? view.axes[0] : view.axes[1];
  const Vec3<float> across = guide - inward * dot(guide, inward);
  view.axes[0] = inward;
  view.axes[1] = across * (1 / length(across));
  view.axes[2] = cross(inward, view.axes[1]);
}

SHAPEDEX_FORMULA void fold(Viewpoint<float>& view) {
  for (Vec3<float>& axis : view.axes) axis = axis * (dot(axis, view.place) < 0 ? -1.0F : 1.0F);
  const auto order = [&](Vec3<float>& first, Vec3<float>& second) {
    if (dot(first, view.place) >= dot(second, view.place)) return;
    const Vec3<float> lesser = first;
    first = second;
    second = lesser;
  };
  order(view.axes[0], view.axes[1]);
  order(view.axes[1], view.axes[2]);
  order(view.axes[0], view.axes[1]);
}

SHAPEDEX_FORMULA Viewpoint<float> viewpoint_at(const Vec3<float>& place, contexts::Frame frame) {
  Viewpoint<float> view{place, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  if (frame == contexts::Frame::kCentre) face_the_centre(view);
  if (frame == contexts::Frame::kFolded) fold(view);
  return view;
}

/// For histograms that sum to 1, equation 3 is 1 - sum(2ab / (a + b)), to which a bin that is empty
/// on either side adds nothing. Here each term is a whole number, and 1 is `whole`.
struct SharedMass {
  float row_total, column_total;
  /// With rounding, a sum fits 16 bits. It divides evenly, so equal histograms cost exactly 0.
  float whole;

  SHAPEDEX_FORMULA static SharedMass between(unsigned row_samples, unsigned column_samples) {
    const unsigned total = (row_samples > column_samples ? row_samples : column_samples) - 1;
    const unsigned whole = 64000 / total * total;
    return {static_cast<float>(row_samples - 1), static_cast<float>(column_samples - 1),
            static_cast<float>(whole)};
  }

  SHAPEDEX_FORMULA unsigned operator()(unsigned row_count, unsigned column_count) const {
    if (row_count == 0 || column_count == 0) return 0;
    const auto a = static_cast<float>(row_count);
    const auto b = static_cast<float>(column_count);
    return static_cast<unsigned>(
        std::rint(a * b * (2 * whole) / (a * column_total + b * row_total)));
  }
};

/// One row or column of a cost matrix.
struct CostLine {
  const std::uint16_t* costs;
  unsigned count;
  unsigned stride;

  SHAPEDEX_FORMULA std::int32_t operator[](std::size_t i) const { return costs[i * stride]; }

  [[nodiscard]] SHAPEDEX_FORMULA std::int32_t least() const {
    std::int32_t result = contexts::kFullCost;
    for (unsigned i = 0; i < count; ++i) result = (*this)[i] < result ? (*this)[i] : result;
    return result;
  }
};

/// Equations 8, 9 and 11, repaired: sigma is a root mean square, and the weights are still to be
/// divided by their sum.
struct SoftWeights {
  std::int32_t least;
  std::int32_t limit;  ///< Costs from here up get no weight. It is above `least`.

  SHAPEDEX_FORMULA static SoftWeights of(const CostLine& line, float softness) {
    const std::int32_t least = line.least();
    std::uint32_t range = 0;
    std::uint64_t squares = 0;
    for (unsigned i = 0; i < line.count; ++i) {
      const std::uint32_t excess = line[i] - least;
      range = excess > range ? excess : range;
      squares += excess * excess;
    }
    const float sigma = square_root(static_cast<float>(squares) / static_cast<float>(line.count)) /
                        contexts::kFullCost;
    return {least,
            least + 1 + static_cast<std::int32_t>(softness * sigma * static_cast<float>(range))};
  }

  SHAPEDEX_FORMULA std::uint32_t operator()(std::int32_t cost) const {
    return cost < limit ? limit - cost : 0;
  }
};

/// The inner sum of equation 10. `softness` is at most 1.
SHAPEDEX_FORMULA std::int32_t soft_cost(const CostLine& line, float softness) {
  const SoftWeights weight = SoftWeights::of(line, softness);
  std::uint32_t weights = 0;
  std::uint64_t sum = 0;
  for (unsigned i = 0; i < line.count; ++i) {
    weights += weight(line[i]);
    sum += weight(line[i]) * static_cast<std::uint32_t>(line[i]);
  }
  return static_cast<std::int32_t>((sum + weights / 2) / weights);
}

/// The solvers keep a path's length in the high bits of a word, and a label in the low ones, so
/// that one minimum finds both. Lengths stay below three full costs.
namespace path_key {

inline constexpr int kShift = 10;
inline constexpr std::int32_t kLabel = (1 << kShift) - 1;
inline constexpr std::int32_t kColumn = contexts::kMaxSamples - 1;
/// Marks a column that has a row. Among equally near columns, a free one then ends the search.
inline constexpr std::int32_t kTaken = contexts::kMaxSamples;
/// Marks a column that the search has passed through, or that does not exist.
inline constexpr std::int32_t kClosed = 1 << 30;

static_assert((kColumn | kTaken) == kLabel && (3 * contexts::kFullCost << kShift) < kClosed);

}  // namespace path_key

}  // namespace shapedex::kernels::math
