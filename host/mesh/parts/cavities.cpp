// A point is inside a body if a ray from it crosses that body an odd number of times. All rays are
// parallel, so a tree of their origins, seen along them, gives the rays that meet a triangle.
#include <algorithm>
#include <array>

#include "host/mesh/parts/bodies.h"
#include "host/mesh/point_tree.h"

namespace shapedex {
namespace {

constexpr std::uint32_t kNoBody = UINT32_MAX;
constexpr std::size_t kProbes = 6;

// Oblique, so that the rays miss the edges of boxes, and do not run along rows of parts.
Eigen::Vector3d seen_along_rays(const Eigen::Vector3d& p) {
  return {p.x() + 0.3183099 * p.z(), p.y() - 0.5772157 * p.z(), p.z()};
}

// The centres of the body's outermost triangles, in both directions of each axis.
std::array<Eigen::Vector3d, kProbes> probes_of(std::span<const kernels::Point> vertices,
                                               const ConnectedBody& body) {
  std::array<Eigen::Vector3d, kProbes> probes;
  for (const kernels::Face& face : body.faces) {
    const Eigen::Vector3d centre = seen_along_rays(
        (vector_of(vertices[face.a]) + vector_of(vertices[face.b]) + vector_of(vertices[face.c])) /
        3);
    if (&face == body.faces.data()) probes.fill(centre);
    for (int axis = 0; axis < 3; ++axis) {
      // The other coordinates settle ties, whatever the order of the triangles.
      const auto key = [&](const Eigen::Vector3d& p) {
        return p[axis] + 1e-3 * p[(axis + 1) % 3] + 1e-6 * p[(axis + 2) % 3];
      };
      if (key(centre) < key(probes[axis])) probes[axis] = centre;
      if (key(centre) > key(probes[axis + 3])) probes[axis + 3] = centre;
    }
  }
  return probes;
}

// An open body has an inside only roughly, so what it holds must also face the other way.
bool may_hold(const ConnectedBody& outer, const ConnectedBody& inner) {
  return std::abs(outer.volume) > std::abs(inner.volume) && outer.box.contains(inner.box) &&
         (outer.is_closed || outer.volume * inner.volume < 0);
}

// For each body, the smallest one that holds all of its probes. The largest body comes first.
std::vector<std::uint32_t> holders_of(std::span<const kernels::Point> vertices,
                                      std::span<const ConnectedBody> bodies) {
  std::vector<std::uint32_t> holders(bodies.size(), kNoBody);
  std::vector<FlatPoint> places;
  std::vector<double> heights;
  std::vector<std::uint32_t> owners;
  std::uint64_t work_left = 1'000'000;  // Thousands of nested shells would take quadratic time.
  for (std::uint32_t i = 0; i < bodies.size(); ++i) {
    work_left += 200 * bodies[i].faces.size();
    if (i == 0 || bodies[i].is_sheet) continue;
    owners.push_back(i);
    for (const Eigen::Vector3d& probe : probes_of(vertices, bodies[i])) {
      places.push_back({probe.x(), probe.y()});
      heights.push_back(probe.z());
    }
  }
  if (places.empty()) return holders;
  PointTree tree(places);
  for (std::uint32_t probe = 0; probe < places.size(); ++probe) tree.set_mark(probe, true);

  std::vector<std::uint8_t> odd(owners.size());  // A bit for each probe.
  std::vector<std::uint32_t> crossed;
  for (std::uint32_t outer = 0; outer < bodies.size() && tree.work() < work_left; ++outer) {
    const ConnectedBody& body = bodies[outer];
    if (body.is_sheet) continue;
    Eigen::AlignedBox3d seen;
    for (int corner = 0; corner < 8; ++corner)
      seen.extend(seen_along_rays(body.box.corner(Eigen::AlignedBox3d::CornerType(corner))));
    const auto is_candidate = [&](std::uint32_t probe) {
      return may_hold(body, bodies[owners[probe / kProbes]]);
    };
    const Eigen::Vector3d low = seen.min();
    const Eigen::Vector3d far = low + 2 * seen.sizes();
    if (!tree.any_in({{{low.x(), low.y()}, {far.x(), low.y()}, {low.x(), far.y()}}}, is_candidate))
      continue;
    for (const kernels::Face face : body.faces) {
      std::array<FlatPoint, 3> flat{};
      std::array<double, 3> height{};
      for (int k = 0; const std::uint32_t corner : {face.a, face.b, face.c}) {
        const Eigen::Vector3d p = seen_along_rays(vector_of(vertices[corner]));
        flat[k] = {p.x(), p.y()};
        height[k++] = p.z();
      }
      const double area = turn(flat[0], flat[1], flat[2]);
      if (area == 0) continue;
      const auto cross = [&](std::uint32_t probe) {
        const FlatPoint& p = places[probe];
        const double hit = turn(flat[1], flat[2], p) * height[0] +
                           turn(flat[2], flat[0], p) * height[1] +
                           turn(flat[0], flat[1], p) * height[2];
        if (hit / area > heights[probe] && is_candidate(probe)) {
          odd[probe / kProbes] ^= 1 << probe % kProbes;
          crossed.push_back(probe / kProbes);
        }
        return false;
      };
      tree.any_in(area > 0 ? flat : std::array{flat[0], flat[2], flat[1]}, cross);
      if (tree.work() >= work_left) return holders;
    }
    for (const std::uint32_t inner : crossed) {
      if (std::exchange(odd[inner], 0) == (1 << kProbes) - 1) holders[owners[inner]] = outer;
    }
    crossed.clear();
  }
  return holders;
}

}  // namespace

void join_cavities(std::span<const kernels::Point> vertices, std::vector<ConnectedBody>& bodies) {
  std::ranges::sort(bodies, std::greater(),
                    [](const ConnectedBody& body) { return std::abs(body.volume); });
  const std::vector<std::uint32_t> holders = holders_of(vertices, bodies);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    // A holder without faces is itself a cavity.
    if (holders[i] == kNoBody || bodies[holders[i]].faces.empty()) continue;
    ConnectedBody& outer = bodies[holders[i]];
    outer.faces.insert(outer.faces.end(), bodies[i].faces.begin(), bodies[i].faces.end());
    outer.area += bodies[i].area;
    bodies[i].faces = {};
  }
  std::erase_if(bodies, [](const ConnectedBody& body) { return body.faces.empty(); });
}

}  // namespace shapedex
