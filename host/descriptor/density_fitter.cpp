// Target ranges and averaged Scott bandwidths (Akgül et al. 2009, sections 3.3 and 4.1).
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <mutex>
#include <numeric>

#include "host/descriptor/density.h"
#include "host/descriptor/features.h"
#include "host/descriptor/scott.h"

namespace shapedex {
namespace {

// Weighted percentiles in fixed memory. A cell is the top 20 bits of a float, so 0.05% wide, and
// integer counts make the result independent of the order of the meshes.
class Percentiles {
 public:
  void add(std::span<const float> values, std::span<const float> weights) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      cells_[cell_of(std::clamp(values[i], kLeast, kMost)) - cell_of(kLeast)] +=
          static_cast<std::uint64_t>(weights[i] * 0x1p36F);
    }
  }

  [[nodiscard]] double at(double percent) const {
    const double wanted = std::accumulate(cells_.begin(), cells_.end(), 0.0) * percent / 100;
    std::uint32_t cell = 0;
    for (double seen = 0; cell + 1 < cells_.size(); ++cell) {
      seen += static_cast<double>(cells_[cell]);
      if (seen >= wanted) break;
    }
    return cell == 0 ? 0 : std::bit_cast<float>((cell + cell_of(kLeast)) << kDroppedBits);
  }

 private:
  static constexpr float kLeast = 1e-5F;
  static constexpr float kMost = 99;
  static constexpr int kDroppedBits = 12;
  static std::uint32_t cell_of(float value) {
    return std::bit_cast<std::uint32_t>(value) >> kDroppedBits;
  }

  std::vector<std::uint64_t> cells_ =
      std::vector<std::uint64_t>(cell_of(kMost) - cell_of(kLeast) + 1);
};

double four_digits(double value) {
  const std::string text = fmt::format("{:.3e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

class DensityFitter final : public ChannelFitter {
 public:
  explicit DensityFitter(Channel channel) : channel_(std::move(channel)) {}

  void add(MeshBatch& batch, std::size_t /*grid*/) override {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const kernels::Sources& sources = batch.sources(origin_of(channel_), i);
      add(sources, channel_.surface == SurfaceKind::kVisible
                       ? std::max<std::size_t>(sources.size(), 1)
                       : batch.mesh(i).faces.size());
    }
  }

  void fit(Channel& channel, kernels::Backend& /*backend*/) const override {
    for (Axis& axis : channel.axes) fit(axis);
  }

 private:
  using PerColumn = std::array<double, kernels::kColumnCount>;

  void add(const kernels::Sources& sources, std::size_t count) {
    const std::vector<float>& weights = sources.columns[kernels::kWeight];
    PerColumn deviations{};
    for (const Axis& axis : channel_.axes) {
      for (int i = traits(axis).column, end = i + traits(axis).components(); i < end; ++i)
        deviations[i] = weighted_deviation(sources.columns[i], weights);
    }
    const std::lock_guard lock(mutex_);
    for (const Axis& axis : channel_.axes) {
      if (traits(axis).is_magnitude())
        percentiles_[axis.feature].add(sources.columns[traits(axis).column], weights);
    }
    for (std::size_t i = 0; i < deviations.size(); ++i)
      bandwidth_sums_[i] += scott_factor(channel_, count) * deviations[i];
    ++models_;
  }

  void fit(Axis& axis) const {
    constexpr double kLeastRange = 0.1;  // On plates D is always 0, and on spheres R is always 1.
    const FeatureTraits& feature = traits(axis);
    if (feature.is_magnitude()) {
      const Percentiles& percentiles = percentiles_.at(axis.feature);
      const double low = percentiles.at(1);
      axis.range = {four_digits(low), four_digits(std::max(percentiles.at(99), low + kLeastRange))};
    } else if (!axis.range) {
      axis.range = feature.range;
    }
    if (is_per_mesh(axis)) return;
    const double floor = least_bandwidth(axis);
    const auto sums = std::span(bandwidth_sums_).subspan(feature.column, feature.components());
    // A visible pose's axes come in no reliable order, so there the components are tied.
    const double tied = std::reduce(sums.begin(), sums.end()) / feature.components();
    axis.bandwidth.clear();
    for (const double sum : sums) {
      const double mean =
          (channel_.surface == SurfaceKind::kVisible ? tied : sum) / static_cast<double>(models_);
      axis.bandwidth.push_back(four_digits(std::max(mean, floor)));
    }
  }

  Channel channel_;
  std::mutex mutex_;
  std::size_t models_ = 0;
  std::map<Feature, Percentiles> percentiles_;
  PerColumn bandwidth_sums_{};
};

}  // namespace

std::unique_ptr<ChannelFitter> Density::fitter(const Recipe& /*recipe*/, const Channel& channel,
                                               Call& /*call*/) {
  return std::make_unique<DensityFitter>(channel);
}

}  // namespace shapedex
