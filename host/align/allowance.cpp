#include "host/align/allowance.h"

#include <algorithm>
#include <numbers>

namespace shapedex::align {
namespace {

// About 70 and 25 degrees. Two tessellations of one edge do not differ by as much.
constexpr float kSurelySharp = 1.15F;
constexpr float kSurelySmooth = 0.43F;

// Whether coordinates with few digits come from rounding. A part whose faces lie along the file's
// axes may have been designed in round numbers, but curves and oblique faces never are.
bool was_rounded(const kernels::MeshView& mesh, std::span<const Edge> edges, double rounding,
                 const Matrix& file_axes) {
  constexpr int kEdgesOfACurve = 16;
  const auto is_blunt = [&](const Edge& edge) {
    return edge.angle < kSharpAngle && !edge.is_bent_only_by(rounding);
  };
  if (std::ranges::count_if(edges, is_blunt) >= kEdgesOfACurve) return true;
  double oblique_score = 0;
  for (const kernels::Face face : mesh.faces) {
    const Vector normal =
        file_axes *
        vector_of(area_normal(kernels::math::triangle_at<double>(mesh.vertices.data(), face)));
    const bool is_oblique = normal.cwiseAbs().maxCoeff() < (1 - 1e-8) * normal.norm();
    oblique_score += (is_oblique ? 1 : -4) * normal.norm();
  }
  return oblique_score > 0;
}

}  // namespace

Allowance::Allowance(const FaceTree& tree, std::span<const Edge> edges, const Precision& precision,
                     const Matrix& file_axes)
    : tree_(&tree) {
  const kernels::MeshView mesh = tree.mesh();
  double noise = precision.storage + precision.digits;
  if (precision.digits > precision.earlier_saves && !was_rounded(mesh, edges, noise, file_axes))
    noise = precision.storage + precision.earlier_saves;
  rounding_ = noise + precision.earlier_saves;

  ChordHeights heights = chord_heights(mesh, edges, noise, rounding_);
  for (std::vector<float>* list : {&heights.faces, &heights.vertices}) {
    for (float& height : *list) height = static_cast<float>(rounding_ + height);
  }
  margins_ = tree.margins(std::move(heights.faces));
  std::vector<float> rims = margins_.faces;
  for (float& rim : rims) rim += rim - static_cast<float>(rounding_);  // It may end on a slant.
  rims_ = tree.margins(std::move(rims));
  slopes_ = std::move(heights.slopes);
  vertices_ = std::move(heights.vertices);
  find_corners(edges);
}

void Allowance::find_corners(std::span<const Edge> edges) {
  const kernels::MeshView mesh = tree_->mesh();
  smoothings_.resize(mesh.vertices.size(), -1);
  smooth_sides_.resize(mesh.faces.size());
  for (const Edge& edge : edges) {
    for (const std::uint32_t face : edge.faces) {
      const auto [a, b, c] = mesh.faces[face];
      const std::uint32_t opposite = a ^ b ^ c ^ edge.from ^ edge.to;
      if (edge.angle < kSurelySmooth)
        smooth_sides_[face] |= opposite == a ? 1 : opposite == b ? 2 : 4;
    }
    if (edge.is_bent_only_by(rounding_)) continue;
    const auto smoothing = static_cast<float>(
        edge.angle > kSurelySharp ? std::min(of_face(edge.faces[0]), of_face(edge.faces[1]))
                                  : kAnyReach);
    for (const std::uint32_t end : {edge.from, edge.to})
      smoothings_[end] = is_corner(end) ? std::min(smoothings_[end], smoothing) : smoothing;
  }
}

double Allowance::at(const FaceTree::Foot& foot) const {
  double least = of_face(foot.face);
  if (least <= 1.01 * rounding_) return least;
  const kernels::MeshView mesh = tree_->mesh();
  const auto [a, b, c] = mesh.faces[foot.face];
  for (const std::uint32_t corner : {a, b, c}) {
    least = std::min(least, vertices_[corner] +
                                slopes_[foot.face] * length(foot.point - vertex_of(mesh, corner)));
  }
  return least;
}

double Allowance::distance_to_crease(const Vec3& point, std::uint32_t face) const {
  const kernels::MeshView mesh = tree_->mesh();
  const std::array corners{mesh.faces[face].a, mesh.faces[face].b, mesh.faces[face].c};
  double least = kAnyReach;
  for (int side = 0; side < 3; ++side) {
    if ((smooth_sides_[face] >> side & 1) != 0) continue;
    const Vec3 foot = nearest_on_segment(point, vertex_of(mesh, corners[(side + 1) % 3]),
                                         vertex_of(mesh, corners[(side + 2) % 3]));
    least = std::min(least, length(point - foot));
  }
  return least;
}

Precision::Precision(const PreparedMesh& mesh, const Frame& frame) {
  // Unlike the diameter, this is not blown up by a distant speck or by slenderness.
  const double root_area = std::sqrt(mesh.info.area) / mesh.unit;
  const double thickness = 2 * std::sqrt(frame.variances[2]) / mesh.unit;
  const double metres_per_unit = mesh.info.metres_per_unit > 0 ? mesh.info.metres_per_unit : 0.001;
  storage = 3e-7;
  digits = std::numbers::sqrt3 * std::min<double>(mesh.rounding, 2e-4 * root_area);
  // Enough for six digits on a print bed, 16 bits, or a CAD program's own tolerance. Never so much
  // as to hide a change to a sheet's thickness, or one of a fiftieth of a millimetre.
  earlier_saves = std::min({1e-4 * std::min(root_area, 2.0), std::max(2e-3 * thickness, 1e-5),
                            4e-6 / (metres_per_unit * mesh.unit)});
  resolves_surface = storage < 1e-3 * root_area;
}

}  // namespace shapedex::align
