#include "host/mesh/clouds/thinning.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "host/io/sequences.h"

namespace shapedex::clouds {
namespace {

// Evening out the density favours strays, by at most this many times.
constexpr std::size_t kMostBoost = 4;
// In units. What lies beyond would leave float32 too few digits for the rest.
constexpr double kFarthestPoint = 1000;
// To a unit. A cell of a dense cloud then has some dozens of points.
constexpr float kCellsPerUnit = 32;

// One from each equal stretch, at random, since a stride could follow a range image's columns.
void keep_at_most(std::vector<Vertex>& points, std::size_t count, std::mt19937_64& bits) {
  if (points.size() <= count) return;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * points.size() / count;
    points[i] = points[first + bits() % ((i + 1) * points.size() / count - first)];
  }
  points.resize(count);
}

// From the box that leaves out a fiftieth of the points on each side.
void find_origin_and_unit(std::span<const Vertex> points, Thinned& result) {
  std::vector<double> values(points.size());
  result.unit = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [&](const Vertex& p) { return p[axis]; });
    const double low = nth_smallest(values, values.size() / 50) / 2;
    const double high = nth_smallest(values, values.size() - 1 - values.size() / 50) / 2;
    result.origin[axis] = low + high;
    result.unit = std::max(result.unit, high - low);
  }
}

struct PointInCell {
  std::uint64_t cell;
  kernels::Point point;
};

std::uint64_t cell_of(const kernels::Point& point) {
  const auto number = [](float value) {
    return static_cast<std::uint64_t>(value * kCellsPerUnit + (1 << 16));
  };
  return number(point.x) << 40 | number(point.y) << 20 | number(point.z);
}

// The most points that a cell may keep.
double quota_of(std::span<const std::size_t> counts) {
  std::vector<std::size_t> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted);
  std::size_t room = kMostPoints;
  for (std::size_t i = 0; i < sorted.size(); room -= sorted[i++]) {
    if (sorted[i] * (sorted.size() - i) > room)
      return static_cast<double>(room) / static_cast<double>(sorted.size() - i);
  }
  return kMostPoints;
}

}  // namespace

Thinned thinned(std::vector<Vertex> points) {
  std::mt19937_64 bits(1);
  keep_at_most(points, kMostBoost * kMostPoints, bits);
  sort_unique(points);  // Some scanners write every missing point as the origin.
  Thinned result;
  if (points.size() < 2) return result;
  find_origin_and_unit(points, result);

  std::vector<PointInCell> placed;
  for (const Vertex& point : points) {
    const auto at = [&](int axis) { return (point[axis] - result.origin[axis]) / result.unit; };
    if (!(std::abs(at(0)) + std::abs(at(1)) + std::abs(at(2)) < kFarthestPoint)) continue;
    const kernels::Point p{static_cast<float>(at(0)), static_cast<float>(at(1)),
                           static_cast<float>(at(2))};
    placed.push_back({cell_of(p), p});
  }
  std::ranges::stable_sort(placed, {}, &PointInCell::cell);
  std::vector<std::size_t> counts;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    if (i == 0 || placed[i].cell != placed[i - 1].cell) counts.push_back(0);
    ++counts.back();
  }
  const double quota = quota_of(counts);
  auto next = placed.begin();
  for (const std::size_t count : counts) {
    for (std::size_t i = 0; i < count; ++i, ++next) {
      if (0x1p-53 * static_cast<double>(bits() >> 11) * count < quota)
        result.points.push_back(next->point);
    }
  }
  return result;
}

}  // namespace shapedex::clouds
