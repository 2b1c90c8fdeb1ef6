// Target ranges and averaged Scott bandwidths (Akgül et al. 2009, sections 3.3 and 4.1).
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "host/descriptor/codebook_fitter.h"
#include "host/descriptor/encoder.h"
#include "host/descriptor/features.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/scott.h"
#include "host/ingest/mesh_cache.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Weighted percentiles in fixed memory. A cell is the top 20 bits of a float, so 0.05% wide, and
// integer counts make the result independent of the order of the meshes.
class Histogram {
 public:
  void add(std::span<const float> values, std::span<const float> weights) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      cells_[cell_of(std::clamp(values[i], kLeast, kMost)) - cell_of(kLeast)] +=
          static_cast<std::uint64_t>(weights[i] * 0x1p36F);
    }
  }

  [[nodiscard]] double percentile(double percent) const {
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

class Calibrator final : public FileVisitor {
 public:
  Calibrator(Recipe recipe, Call& call)
      : recipe_(std::move(recipe)),
        call_(&call),
        codebook_(recipe_, call),
        bandwidth_sums_(recipe_.channels.size()) {}

  void process(std::span<Item> batch, kernels::Backend& backend) override {
    const std::vector<kernels::MeshView> views = views_of(meshes_of(batch));
    if (uses(SurfaceKind::kTriangles)) {
      const auto surfaces = backend.surfaces(views);
      for (std::size_t i = 0; i < views.size(); ++i)
        add(SurfaceKind::kTriangles, surfaces[i].sources, views[i].faces.size());
    }
    if (uses(SurfaceKind::kVisible)) {
      for (const kernels::VisibleSources& poses : backend.visible_sources(views))
        add(SurfaceKind::kVisible, poses[0], std::max<std::size_t>(poses[0].size(), 1));
    }
    codebook_.add(views);
    models_ += views.size();
  }

  void skip(const Entry& entry, std::string_view cause, bool /*lasting*/) override {
    call_->skipped(entry.name(), cause);
  }

  Calibration finish() {
    if (models_ == 0) throw DataError("there is no readable mesh to calibrate on");
    recipe_.name = "calibrated";
    for (std::size_t c = 0; c < recipe_.channels.size(); ++c) {
      for (Axis& axis : recipe_.channels[c].axes)
        fit(axis, recipe_.channels[c].surface, bandwidth_sums_[c]);
    }
    codebook_.fit(recipe_, call_->backend(0).contexts());
    return {recipe_, models_, call_->skipped_count()};
  }

 private:
  using PerColumn = std::array<double, kernels::kColumnCount>;

  [[nodiscard]] bool uses(SurfaceKind surface) const {
    return std::any_of(recipe_.channels.begin(), recipe_.channels.end(),
                       [surface](const Channel& channel) {
                         return channel.surface == surface && !channel.axes.empty();
                       });
  }

  void add(SurfaceKind surface, const kernels::Sources& sources, std::size_t count) {
    const std::vector<float>& weights = sources.columns[kernels::kWeight];
    PerColumn deviations;
    for (std::size_t i = 0; i < deviations.size(); ++i)
      deviations[i] = weighted_deviation(sources.columns[i], weights);
    const std::lock_guard lock(mutex_);
    for (const FeatureTraits& feature : kFeatures) {
      if (feature.is_magnitude() && feature.only_on.value_or(surface) == surface)
        histograms_[{surface, feature.column}].add(sources.columns[feature.column], weights);
    }
    for (std::size_t c = 0; c < recipe_.channels.size(); ++c) {
      if (recipe_.channels[c].surface != surface) continue;
      const double factor = scott_factor(recipe_.channels[c], count);
      for (std::size_t i = 0; i < deviations.size(); ++i)
        bandwidth_sums_[c][i] += factor * deviations[i];
    }
  }

  void fit(Axis& axis, SurfaceKind surface, const PerColumn& bandwidth_sums) const {
    constexpr double kLeastRange = 0.1;  // On plates D is always 0, and on spheres R is always 1.
    const FeatureTraits& feature = traits(axis);
    if (feature.is_magnitude()) {
      const Histogram& histogram = histograms_.at({surface, feature.column});
      const double low = histogram.percentile(1);
      axis.range = {four_digits(low),
                    four_digits(std::max(histogram.percentile(99), low + kLeastRange))};
    } else if (!axis.range) {
      axis.range = feature.range;
    }
    if (is_per_mesh(axis)) return;
    const double floor = least_bandwidth(axis);
    const auto sums = std::span(bandwidth_sums).subspan(feature.column, feature.components());
    // A visible pose's axes come in no reliable order, so there the components are tied.
    const double tied = std::reduce(sums.begin(), sums.end()) / feature.components();
    axis.bandwidth.clear();
    for (const double sum : sums) {
      const double mean =
          (surface == SurfaceKind::kVisible ? tied : sum) / static_cast<double>(models_);
      axis.bandwidth.push_back(four_digits(std::max(mean, floor)));
    }
  }

  Recipe recipe_;
  Call* call_;
  CodebookFitter codebook_;
  std::mutex mutex_;
  std::atomic<std::size_t> models_ = 0;
  std::map<std::pair<SurfaceKind, kernels::Column>, Histogram> histograms_;
  std::vector<PerColumn> bandwidth_sums_;
};

}  // namespace

Calibration calibrate(std::span<const fs::path> paths, Recipe start, const Options& options) {
  return with_library_errors(
      [&] { return calibrate(Selection::of(paths), std::move(start), options, nullptr); });
}

Calibration calibrate(const Selection& selection, Recipe start, const Options& options,
                      MeshCache* cache) {
  check_limits(start);
  return run_call(options, [&](Call& call) {
    Calibrator calibrator(std::move(start), call);
    run_pipeline(selection, calibrator, call, cache);
    return calibrator.finish();
  });
}

}  // namespace shapedex
