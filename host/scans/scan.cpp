#include "host/scans/scan.h"

#include <random>

#include "host/io/sequences.h"
#include "host/mesh/millimetres.h"
#include "host/runtime/call.h"
#include "host/scans/table.h"
#include "kernels/contexts/sampling.h"

namespace shapedex::scans {
namespace {

constexpr std::size_t kScanPairs = 16384;

void check_request(const ScanRequest& request) {
  const auto is_length = [](double value) { return value >= 0 && std::isfinite(value); };
  if (!is_length(request.assumed_metres_per_unit) || request.assumed_metres_per_unit == 0 ||
      !is_length(request.scan_metres_per_unit))
    throw UsageError("a unit must be a positive length");
  if (!is_length(request.tolerance)) throw UsageError("a tolerance must be a positive length");
}

// No finer than its triangles, if they are many, or their noise would pass for shape.
PreparedMesh sampled(const PreparedMesh& mesh) {
  RawMesh raw{{}, {}, mesh.info.metres_per_unit};
  const align::Similarity placement = placement_of(mesh);
  const std::size_t count = std::clamp<std::size_t>(mesh.faces.size() / 2, 15'000, 50'000);
  for (const kernels::Point& point : kernels::contexts::sample_by_area(mesh.view(), count, 1))
    align::Vector::Map(raw.vertices.emplace_back().data()) = placement(align::vector_of(point));
  return prepare_cloud(std::move(raw));
}

// An order in which each next point is drawn by weight (Efraimidis and Spirakis 2006).
std::vector<std::uint32_t> drawn_by(std::span<const float> weights) {
  std::mt19937_64 bits(1);
  std::vector<std::pair<float, std::uint32_t>> keys;
  for (const float weight : weights) {
    const float uniform = 0x1p-24F * static_cast<float>((bits() >> 40) + 1);
    keys.emplace_back(-std::log(uniform) / weight, keys.size());
  }
  std::ranges::sort(keys);
  std::vector<std::uint32_t> order;
  for (const auto& key : keys) order.push_back(key.second);
  return order;
}

// Numbers by area, with repeats, from points in the order of their places.
std::vector<std::uint32_t> evenly_by(std::span<const float> weights, std::size_t count) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::uint32_t> numbers;
  double before = 0;
  for (std::uint32_t i = 0; i < weights.size(); ++i) {
    before += weights[i];
    while ((numbers.size() + 0.5) * total < before * count) numbers.push_back(i);
  }
  return numbers;
}

}  // namespace

Scan::Scan(const PreparedMesh& source, const ScanRequest& request, Call& call)
    : request_(request), source_(&source) {
  check_request(request);
  if (!source.is_cloud()) own_cloud_ = sampled(source);
  if (request.remove_table) {
    std::optional<PreparedMesh> rest = without_table(cloud());
    if (!rest) call.note("no table was found under the scan, so all of it is used");
    if (rest) own_cloud_ = std::move(rest);
  }
  std::vector<Sample> points;
  std::vector<float> areas;
  for (const CloudPoint& point : cloud().cloud) {
    points.push_back({place_of(point.place), place_of(point.normal)});
    areas.push_back(point.area);
  }
  // A stray that was missed must not count for a wide patch.
  std::vector<float> sorted = areas;
  const float largest = 2 * nth_smallest(sorted, sorted.size() * 19 / 20);
  for (float& area : areas) area = std::min(area, largest);

  view_ =
      describe_views(points, std::array{evenly_by(areas, kScanPairs)}, kScanPairs, call.cpu())[0];
  const float radius = view_.radius();
  const Vector3f centre(view_.centre.data());
  const Eigen::Quaterniond axes = Eigen::Quaternionf(view_.axes.data()).cast<double>().normalized();
  const Matrix3f back = view_.rotation().transpose();
  placement_ = placement_of(cloud()) *
               align::Similarity{axes.toRotationMatrix(), radius, centre.cast<double>()};
  for (const std::uint32_t i : drawn_by(areas)) {
    samples_.push_back({back * (points[i].place - centre) / radius, back * points[i].normal});
    area_ += areas_.emplace_back(areas[i] / (radius * radius));
  }
  noise_ = cloud().noise / radius;
  view_.centre = {};
  view_.axes = {0, 0, 0, 1};
  for (float& spread : view_.spread) spread /= radius;
}

double Scan::millimetres_per_unit(double declared) const {
  return unit_in_millimetres(declared, request_.assumed_metres_per_unit);
}

double Scan::true_scale(double unit, double declared) const {
  const double stated = request_.scan_metres_per_unit;
  return placement_.scale *
         millimetres_per_unit(stated > 0 ? stated : source_->info.metres_per_unit) /
         (unit * millimetres_per_unit(declared));
}

}  // namespace shapedex::scans
