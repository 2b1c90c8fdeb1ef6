#include "host/scans/view.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

namespace shapedex::scans {
namespace {

// The back ends sum any columns, so a pair's features borrow those of a triangle. Lengths are in
// the view's radii.
constexpr kernels::Column kPairLength = kernels::kD;
constexpr kernels::Column kPairTilt = kernels::kA;    // Of the line, against the first normal.
constexpr kernels::Column kPairBend = kernels::kSI;   // Between the normals.
constexpr kernels::Column kPairRadius = kernels::kR;  // Of the first point.

constexpr std::size_t kFewestSeen = 8;
// No bin has more than a quarter of the mass, so the root of its share fits a byte.
constexpr float kCodeLength = 500;

const std::array<kernels::Grid, 2>& pair_grids() {
  using kernels::Axis;
  static const Axis length = Axis::scalar(kPairLength, 8, 0, 3, 0.2);
  static const std::array grids{
      kernels::Grid({length, Axis::scalar(kPairTilt, 4, -0.1, 1.1, 0.17),
                     Axis::scalar(kPairBend, 3, -0.2, 1.2, 0.25)}),
      kernels::Grid({length, Axis::scalar(kPairRadius, 4, 0.2, 1.7, 0.2)})};
  return grids;
}

View principal_view(std::span<const Sample> samples, std::span<const std::uint32_t> subset) {
  View view{{}, {}, {0, 0, 0, 1}, {}};
  if (subset.size() < kFewestSeen) return view;
  const Vector3f first = samples[subset[0]].place;
  Vector3f mean = Vector3f::Zero();
  Matrix3f second = Matrix3f::Zero();
  for (const std::uint32_t i : subset) {
    const Vector3f arm = samples[i].place - first;
    mean += arm;
    second.noalias() += arm * arm.transpose();
  }
  mean /= subset.size();
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect((second / subset.size() - mean * mean.transpose()).cast<double>());
  Matrix3f axes = solver.eigenvectors().cast<float>();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  Vector3f::Map(view.centre.data()) = first + mean;
  Vector3f::Map(view.spread.data()) = solver.eigenvalues().cwiseMax(0).cwiseSqrt().cast<float>();
  Eigen::Vector4f::Map(view.axes.data()) = Eigen::Quaternionf(axes).normalized().coeffs();
  return view;
}

void set_pair_features(std::span<const Sample> samples, std::span<const std::uint32_t> subset,
                       const View& view, std::size_t pairs, kernels::Sources& sources) {
  auto& columns = sources.columns;
  for (int c = 0; c < kernels::kTriangleColumns; ++c) columns[c].resize(pairs);
  std::ranges::fill(columns[kernels::kWeight], view.radius() > 0 ? 1.0F / pairs : 0);
  if (view.radius() == 0) return;
  const float inverse_radius = 1 / view.radius();
  const Vector3f centre(view.centre.data());
  // Evenly spread over the square of pairs: one point by equal steps, the other by golden ones.
  const std::uint64_t stride = (std::uint64_t{subset.size()} << 32) / pairs;
  for (std::size_t i = 0; i < pairs; ++i) {
    const auto golden = static_cast<std::uint32_t>((i + 1) * 0x9E3779B9);
    const Sample& a = samples[subset[i * stride >> 32]];
    const Sample& b = samples[subset[std::uint64_t{golden} * subset.size() >> 32]];
    const Vector3f line = b.place - a.place;
    const float length = line.norm();
    columns[kPairLength][i] = length * inverse_radius;
    columns[kPairTilt][i] = std::abs(line.dot(a.normal)) / (length + 1e-20F);
    columns[kPairBend][i] = std::abs(a.normal.dot(b.normal));
    columns[kPairRadius][i] = (a.place - centre).norm() * inverse_radius;
  }
}

void set_codes(std::span<const kernels::Sources> sources, kernels::Backend& backend,
               std::span<View> views) {
  std::size_t first = 0;
  for (const kernels::Grid& grid : pair_grids()) {
    const std::vector<kernels::GaussianSums> all = backend.gaussian_sums(sources, grid);
    for (std::size_t v = 0; v < views.size(); ++v) {
      const double total = std::accumulate(all[v].begin(), all[v].end(), 1e-30);
      for (std::size_t bin = 0; bin < grid.bins(); ++bin) {
        views[v].code[first + bin] = static_cast<std::uint8_t>(
            std::min(255.0, kCodeLength * std::sqrt(all[v][bin] / total) + 0.5));
      }
    }
    first += grid.bins();
  }
}

}  // namespace

std::vector<View> describe_views(std::span<const Sample> samples,
                                 std::span<const std::vector<std::uint32_t>> subsets,
                                 std::size_t pairs, kernels::Backend& backend) {
  // A group at a time, in the same memory: mapping it afresh for all took a fifth of the time.
  constexpr std::size_t kGroup = 16;
  std::vector<View> views(subsets.size());
  std::vector<kernels::Sources> sources;
  for (std::size_t first = 0; first < views.size(); first += kGroup) {
    sources.resize(std::min(kGroup, views.size() - first));
    for (std::size_t i = 0; i < sources.size(); ++i) {
      views[first + i] = principal_view(samples, subsets[first + i]);
      set_pair_features(samples, subsets[first + i], views[first + i], pairs, sources[i]);
    }
    set_codes(sources, backend, std::span(views).subspan(first, sources.size()));
  }
  return views;
}

float view_distance(const View& scan, const View& model, float scale) {
  constexpr float kSizeWeight = 2;
  const float own = scan.radius();
  const float other = model.radius();
  if (!(other > 0)) return HUGE_VALF;
  int squares = 0;
  for (std::size_t i = 0; i < scan.code.size(); ++i) {
    const int difference = scan.code[i] - model.code[i];
    squares += difference * difference;
  }
  const Vector3f proportions =
      Vector3f(scan.spread.data()) / own - Vector3f(model.spread.data()) / other;
  const float size = scale > 0 ? 2 * (scale * own - other) / (scale * own + other) : 0;
  return static_cast<float>(squares) / (kCodeLength * kCodeLength) + proportions.squaredNorm() +
         kSizeWeight * size * size;
}

}  // namespace shapedex::scans
