#include "host/server/geometry.h"

#include <meshoptimizer.h>

#include "host/duplicates/pair_check.h"
#include "host/report/camera.h"
#include "host/report/view.h"

namespace shapedex::server {
namespace {

// About 4 MB to send, and smooth to turn without a graphics card.
constexpr std::size_t kMostSentTriangles = 150'000;

using Points = std::vector<std::array<float, 3>>;
using Triangles = std::vector<std::array<std::uint32_t, 3>>;

// By clustering vertices, which takes a tenth of the time of collapsing edges. They keep their
// numbers.
void thin_out(Triangles& triangles, const Points& points, std::size_t most) {
  if (triangles.size() <= most) return;
  Triangles fewer(triangles.size());
  fewer.resize(meshopt_simplifySloppy(fewer[0].data(), triangles[0].data(), 3 * triangles.size(),
                                      points[0].data(), points.size(), sizeof points[0], 3 * most,
                                      1, nullptr) /
               3);
  triangles = std::move(fewer);
}

}  // namespace

struct Verdicts::Subject {
  align::Surface surface;
  duplicates::Signature signature;
  DuplicateRequest request;
};

Verdicts::Verdicts(const Mesh& mesh, const DuplicateRequest& request)
    : subject_(new Subject{align::Surface(mesh.prepared()), duplicates::Signature(mesh.prepared()),
                           request}) {}

Verdicts::~Verdicts() = default;

std::optional<DuplicatePair> Verdicts::pair_with(const Mesh& other) const {
  const duplicates::Signature signature(other.prepared());
  if (!relation_of(subject_->signature, signature, subject_->request)) return std::nullopt;
  const align::Surface surface(other.prepared());
  return duplicates::check_pair({subject_->surface, subject_->signature}, {surface, signature},
                                subject_->request, true);
}

Json::Members verdict_members(const std::optional<DuplicatePair>& pair, bool is_part) {
  if (!pair) return {{"verdict", "similar"}};
  const bool is_copy = pair->kind <= CopyKind::kRemeshed;
  return {{"verdict", !is_copy  ? name_of(pair->kind)
                      : is_part ? "contained"
                                : "copy"},
          {"gap", pair->gap},
          {"shared", pair->shared},
          {"scale", pair->scale},
          {"mirrored", pair->mirrored}};
}

Json::Members verdict_members(const ScanFit& fit) {
  return {{"verdict", fit.fits ? "fits" : "similar"},
          {"explained", fit.explained},
          {"residual", fit.residual}};
}

Json surface_json(const Mesh& mesh) {
  const PreparedMesh& whole = mesh.prepared();
  const Rotation axes = upright_axes(whole);
  const auto along = [&](int axis, const kernels::Point& p) {
    return axes[3 * axis] * p.x + axes[3 * axis + 1] * p.y + axes[3 * axis + 2] * p.z;
  };
  Points points;
  points.reserve(whole.vertices.size());
  for (const kernels::Point& p : whole.vertices)
    points.push_back({along(0, p), -along(2, p), along(1, p)});
  Triangles triangles;
  triangles.reserve(whole.faces.size());
  for (const auto [a, b, c] : whole.faces) triangles.push_back({a, b, c});
  thin_out(triangles, points, kMostSentTriangles);
  if (!triangles.empty()) {
    points.resize(meshopt_optimizeVertexFetch(points.data(), triangles[0].data(),
                                              3 * triangles.size(), points.data(), points.size(),
                                              sizeof points[0]));
  }
  return Json::object({{"points", packed(points)},
                       {"triangles", packed(triangles)},
                       {"sent", triangles.size()},
                       {"total", whole.faces.size()}});
}

void simplify(Diff& diff) {
  for (DiffSurface& surface : diff.surfaces) {
    if (surface.triangles.size() <= kMostSentTriangles) continue;
    const std::array<double, 3> origin = surface.vertices[0];
    Points points;
    for (const auto& [x, y, z] : surface.vertices) {
      points.push_back({static_cast<float>(x - origin[0]), static_cast<float>(y - origin[1]),
                        static_cast<float>(z - origin[2])});
    }
    // Apart, and each on its own vertices, so that no change takes the colour of what is the same.
    std::array<Triangles, 2> kinds;
    for (const auto& triangle : surface.triangles)
      kinds[surface.gaps[triangle[0]] != 0 ? 1 : 0].push_back(triangle);
    surface.triangles.clear();
    for (Triangles& triangles : kinds) {
      if (triangles.empty()) continue;
      std::vector<std::uint32_t> renumbered(points.size()), original(points.size());
      Points own(meshopt_optimizeVertexFetchRemap(renumbered.data(), triangles[0].data(),
                                                  3 * triangles.size(), points.size()));
      for (auto& triangle : triangles) {
        for (std::uint32_t& corner : triangle) {
          own[renumbered[corner]] = points[corner];
          original[renumbered[corner]] = corner;
          corner = renumbered[corner];
        }
      }
      thin_out(triangles, own, kMostSentTriangles / 2);
      for (const auto& [a, b, c] : triangles)
        surface.triangles.push_back({original[a], original[b], original[c]});
    }
  }
}

}  // namespace shapedex::server
