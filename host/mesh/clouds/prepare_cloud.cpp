// From a scanner's points to discs that any back end can draw. Each point's neighbours give its
// plane (Hoppe et al. 1992), the area that it stands for, and whether it is a stray.
#include <fmt/core.h>

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "host/io/sequences.h"
#include "host/mesh/clouds/discs.h"
#include "host/mesh/clouds/point_index.h"
#include "host/mesh/clouds/thinning.h"
#include "host/mesh/prepare.h"
#include "shapedex/error.h"

namespace shapedex {
namespace clouds {
namespace {

using Eigen::Vector3f;

constexpr std::size_t kNeighbors = PointIndex::kNeighbors;
constexpr std::size_t kLeastPoints = 2 * kNeighbors;

Vector3f place_of(const kernels::Point& p) { return {p.x, p.y, p.z}; }
kernels::Point point_at(const Vector3f& p) { return {p.x(), p.y(), p.z()}; }

// The neighbourhood of one point.
struct Patch {
  Eigen::Matrix3f axes;  // Columns, by rising spread, so the first is the normal.
  Vector3f spread;       // Standard deviations along them.
  Vector3f to_mean;      // From the point.
  float reach;           // To the farthest neighbour.
  std::array<std::uint32_t, kNeighbors> neighbors;

  // Of their plane above the point.
  [[nodiscard]] float height() const { return to_mean.dot(axes.col(0)); }
};

Patch patch_at(const PointIndex& index, const kernels::Point& point) {
  const PointIndex::Neighbors found = index.nearest(point);
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  Eigen::Matrix3d second = Eigen::Matrix3d::Zero();
  for (const std::uint32_t number : found.numbers) {
    const Eigen::Vector3d arm = (place_of(index.point(number)) - place_of(point)).cast<double>();
    mean += arm / kNeighbors;
    second.noalias() += arm * (arm.transpose() / kNeighbors);
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(second - mean * mean.transpose());
  return {solver.eigenvectors().cast<float>(),
          solver.eigenvalues().cwiseMax(0).cwiseSqrt().cast<float>(), mean.cast<float>(),
          std::sqrt(found.squared_distances.back()), found.numbers};
}

std::vector<kernels::Point> one_in(std::size_t stride, std::span<const kernels::Point> points) {
  std::vector<kernels::Point> some;
  // Points of a cell are in the order of x, so a plain stride could pick a grid's rows.
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i * 0x9E3779B97F4A7C15 <= UINT64_MAX / stride) some.push_back(points[i]);
  }
  return some;
}

// The median of a patch's thickness over its width.
float roughness_of(const PointIndex& index, std::span<const kernels::Point> points) {
  std::vector<float> ratios;
  for (const kernels::Point& point : one_in(1 + points.size() / 256, points)) {
    const Vector3f spread = patch_at(index, point).spread;
    ratios.push_back(spread[0] / (spread[1] + 1e-20F));
  }
  return nth_smallest(ratios, ratios.size() / 2);
}

// Where the noise is as large as the spacing, or the points lie in rows, near neighbours show no
// plane. They are then taken from one in so many points.
struct Neighborhoods {
  std::size_t stride = 1;
  std::unique_ptr<PointIndex> index;
};

Neighborhoods neighborhoods_of(std::span<const kernels::Point> points) {
  constexpr float kSmooth = 0.3F;
  constexpr float kLeastGain = 0.85F;
  constexpr std::size_t kFewestLeft = 1000;
  Neighborhoods best{1, std::make_unique<PointIndex>(one_in(1, points))};
  float roughness = roughness_of(*best.index, points);
  for (std::size_t stride = 3; roughness > kSmooth && points.size() >= stride * kFewestLeft;
       stride *= 3) {
    auto index = std::make_unique<PointIndex>(one_in(stride, points));
    const float there = roughness_of(*index, points);
    if (there > kLeastGain * roughness) continue;
    best = {stride, std::move(index)};
    roughness = there;
  }
  return best;
}

float median_of(std::span<const Patch> patches, const auto& value) {
  std::vector<float> values;
  for (const Patch& patch : patches) values.push_back(value(patch));
  return nth_smallest(values, values.size() / 2);
}

// A stray near a surface stands off it, and has its neighbours much farther away than they have
// theirs. Far from any, its neighbours are sparse and fill a volume, or are strays themselves.
std::vector<bool> strays_of(std::span<const Patch> patches, std::span<const Patch> of_indexed) {
  constexpr float kLonelier = 2;
  constexpr float kStandsOff = 3.2F;
  constexpr float kSparse = 3.5F;
  constexpr float kTooSparse = 12;
  constexpr float kVolume = 0.12F;
  const float usual = median_of(patches, [](const Patch& patch) { return patch.reach; });
  const auto is_adrift = [&](const Patch& patch) {
    return patch.reach >
           usual * (patch.spread[0] > kVolume * patch.spread[1] ? kSparse : kTooSparse);
  };
  std::vector<bool> strays;
  for (const Patch& patch : patches) {
    std::size_t denser = 0;
    std::size_t adrift = 0;
    for (const std::uint32_t number : patch.neighbors) {
      denser += patch.reach > kLonelier * of_indexed[number].reach ? 1 : 0;
      adrift += is_adrift(of_indexed[number]) ? 1 : 0;
    }
    // The corner of a box stays below the last two limits.
    const bool stands_off =
        std::abs(patch.height()) >
            std::min(kStandsOff * patch.spread[0] + 0.05F * patch.reach, 0.55F * patch.reach) ||
        patch.to_mean.norm() > 0.75F * patch.reach;
    strays.push_back(is_adrift(patch) || stands_off || 2 * std::max(denser, adrift) > kNeighbors);
  }
  return strays;
}

// Ellipses, so that a wire stays thin.
void add_disc(const Vector3f& point, const Patch& patch, float area, PreparedMesh& mesh) {
  // Random points leave gaps, so a disc is this many times the area that it stands for.
  constexpr float kOverlap = 3.3F;
  // Of the way to its neighbours' mean, which keeps a disc from overhanging an edge.
  constexpr float kInward = 0.25F;
  const Vector3f centre =
      point + kInward * patch.to_mean + (1 - kInward) * patch.height() * patch.axes.col(0);
  const float aspect = std::sqrt(patch.spread[2] / patch.spread[1]);
  const float radius = std::sqrt(kOverlap * area / std::numbers::pi_v<float>);
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (std::uint32_t corner = 0; corner < kDiscCorners; ++corner) {
    const float angle = 2 * std::numbers::pi_v<float> * corner / kDiscCorners;
    mesh.vertices.push_back(point_at(centre +
                                     radius * aspect * std::cos(angle) * patch.axes.col(2) +
                                     radius / aspect * std::sin(angle) * patch.axes.col(1)));
    if (corner >= 2) mesh.faces.push_back({first, first + corner - 1, first + corner});
  }
}

// Brings the discs within 1 of the origin, and measures the cloud.
void centre_and_scale(const Thinned& source, PreparedMesh& mesh) {
  Eigen::AlignedBox3f box, of_points;
  for (const kernels::Point& vertex : mesh.vertices) box.extend(place_of(vertex));
  const float half = box.sizes().maxCoeff() * 0.500001F;
  const auto move = [&](kernels::Point& p) { p = point_at((place_of(p) - box.center()) / half); };
  std::ranges::for_each(mesh.vertices, move);
  for (CloudPoint& point : mesh.cloud) {
    of_points.extend(place_of(point.place));
    mesh.info.area += point.area * source.unit * source.unit;
    move(point.place);
    point.area /= half * half;
  }
  mesh.noise /= half;
  mesh.unit = source.unit * half;
  for (int axis = 0; axis < 3; ++axis) {
    mesh.origin[axis] = source.origin[axis] + source.unit * box.center()[axis];
    mesh.info.extent[axis] = source.unit * of_points.sizes()[axis];
  }
}

void require_enough(std::size_t count, std::string_view of_what) {
  if (count >= kLeastPoints) return;
  throw DataError(fmt::format("it has no faces and {} {}; a point cloud needs at least {}", count,
                              of_what, kLeastPoints));
}

}  // namespace
}  // namespace clouds

PreparedMesh prepare_cloud(RawMesh raw) {
  using namespace clouds;
  std::erase_if(raw.vertices, [](const Vertex& p) {
    return !(std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]));
  });
  PreparedMesh mesh;
  mesh.info.points = raw.vertices.size();
  mesh.info.metres_per_unit = raw.metres_per_unit;
  require_enough(raw.vertices.size(), "finite points");
  const Thinned source = thinned(std::move(raw.vertices));
  const std::span<const kernels::Point> points = source.points;
  require_enough(points.size(), "distinct points");

  const Neighborhoods near = neighborhoods_of(points);
  const auto patches_of = [&](std::span<const kernels::Point> some) {
    std::vector<Patch> patches;
    patches.reserve(some.size());
    for (const kernels::Point& point : some) patches.push_back(patch_at(*near.index, point));
    return patches;
  };
  const std::vector<Patch> patches = patches_of(points);
  const std::vector<bool> strays =
      near.stride == 1 ? strays_of(patches, patches)
                       : strays_of(patches, patches_of(one_in(near.stride, points)));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Patch& patch = patches[i];
    // Rounding alone gives points on a line this much width.
    if (strays[i] || !(patch.spread[1] > 1e-3F * patch.spread[2] + 1e-6F)) continue;
    // An evenly filled ellipse has radii of two standard deviations. Its centre and its
    // shape were fitted to the same points, which makes it look smaller.
    const float area = 4 * std::numbers::pi_v<float> * patch.spread[1] * patch.spread[2] /
                       static_cast<float>((kNeighbors - 2) * near.stride);
    mesh.cloud.push_back({points[i], point_at(patch.axes.col(0)), area});
    add_disc(place_of(points[i]), patch, area, mesh);
  }
  require_enough(mesh.cloud.size(), "points that lie on a surface");
  // A fitted plane takes up three degrees of freedom.
  mesh.noise = median_of(patches, [](const Patch& patch) { return patch.spread[0]; }) *
               std::sqrt(kNeighbors / (kNeighbors - 3.7F));
  centre_and_scale(source, mesh);
  if (!std::isnormal(mesh.info.area)) throw DataError("its coordinates are too large or too small");
  return mesh;
}

}  // namespace shapedex
