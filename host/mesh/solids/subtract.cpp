// Each triangle is cut along the lines where other volumes meet it. A piece then lies wholly in or
// out of each volume, and a point just off each of its sides tells whether it is part of the
// result. Nothing depends on how triangles are joined, which the meshes that people print often get
// wrong.
#include "host/mesh/solids/subtract.h"

#include <algorithm>

#include "host/mesh/flaws.h"
#include "host/mesh/solids/volume_tree.h"

namespace shapedex {
namespace solids {
namespace {

enum Action { kFlip = -1, kDrop = 0, kKeep = 1 };

std::uint64_t steps_allowed(std::span<const Operand> operands) {
  // A step is a box or a cut that is looked at. docs/reference/formats.md lists these limits.
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  std::uint64_t steps = 500'000'000;
#else
  std::uint64_t steps = 100'000;
#endif
  for (const Operand& operand : operands) steps += 5'000 * operand.mesh.faces.size();
  return steps;
}

// Slicers keep floats, so faces that were drawn flush lie this near each other.
double tolerance_for(const Eigen::AlignedBox3d& solid) {
  const double farthest = solid.min().cwiseAbs().cwiseMax(solid.max().cwiseAbs()).maxCoeff();
  return std::max(0x1p-17 * solid.sizes().maxCoeff(), 0x1p-22 * farthest);
}

class Subtraction {
 public:
  explicit Subtraction(std::span<const Operand> operands) : operands_(operands) {}

  RawMesh run() && {
    if (solids_.bounds().isEmpty()) return {};
    for (std::uint32_t number = 0; number < operands_.size(); ++number) {
      const RawMesh& mesh = operands_[number].mesh;
      const auto first = static_cast<std::uint32_t>(out_.vertices.size());
      out_.vertices.insert(out_.vertices.end(), mesh.vertices.begin(), mesh.vertices.end());
      for (const kernels::Face face : mesh.faces) {
        if (!add_pieces(number, triangle_of(mesh, face)) && !operands_[number].is_negative)
          out_.faces.push_back({first + face.a, first + face.b, first + face.c});
      }
    }
    return std::move(out_);
  }

 private:
  // False, with nothing added, if the triangle is far from all volumes of the other kind.
  bool add_pieces(std::uint32_t number, const Triangle& triangle) {
    const bool is_negative = operands_[number].is_negative;
    if (!(normal_of(triangle).squaredNorm() > 0)) return true;
    Partition partition(triangle, tolerance_, work_);
    if (!partition.may_touch((is_negative ? solids_ : negatives_).bounds())) return false;
    negatives_.cut(partition);
    if (is_negative) solids_.cut(partition);
    // Further off than any face that counts as touching.
    const Point step = partition.unit_normal() * (1.01 * tolerance_);
    std::move(partition).divide(
        [&](const Point& point) {
          return is_negative ? action_on_negative(number, point + step, point - step)
                             : action_on_solid(number, point + step, point - step);
        },
        [&](const Polygon& piece, int action) { add(piece, action == kFlip); });
    return true;
  }

  // The number of the last negative volume that holds the point, or 0. A negative volume cuts
  // the solids with lower numbers.
  [[nodiscard]] std::uint32_t cutter_at(const Point& point) const {
    const std::vector<std::uint32_t> volumes = negatives_.volumes_at(point);
    return volumes.empty() ? 0 : volumes.back();
  }

  // A solid's surface stays where the material under it does.
  [[nodiscard]] Action action_on_solid(std::uint32_t solid, const Point& front,
                                       const Point& back) const {
    bool is_cut = cutter_at(back) > solid;
    if (is_cut != (cutter_at(front) > solid) &&
        std::ranges::binary_search(solids_.volumes_at(front), solid) &&
        !std::ranges::binary_search(solids_.volumes_at(back), solid)) {
      is_cut = !is_cut;  // The triangle faces inward.
    }
    return is_cut ? kDrop : kKeep;
  }

  // A negative volume's surface is a wall where it runs through a solid that stays on one side.
  // Of walls that coincide, only the last volume's is taken.
  [[nodiscard]] Action action_on_negative(std::uint32_t negative, const Point& front,
                                          const Point& back) const {
    const std::vector<std::uint32_t> in_front = solids_.volumes_at(front);
    if (in_front.empty()) return kDrop;
    const std::uint32_t front_cutter = cutter_at(front);
    const std::uint32_t back_cutter = cutter_at(back);
    const auto [outer, inner] = std::minmax(front_cutter, back_cutter);
    if (inner != negative || outer == negative) return kDrop;
    for (const std::uint32_t solid : solids_.volumes_at(back)) {
      if (solid >= outer && solid < negative && std::ranges::binary_search(in_front, solid))
        return back_cutter == negative ? kFlip : kKeep;
    }
    return kDrop;
  }

  void add(const Polygon& piece, bool is_flipped) {
    out_.check_room_for(piece.size());
    const auto first = static_cast<std::uint32_t>(out_.vertices.size());
    for (const Point& corner : piece) out_.vertices.push_back({corner.x(), corner.y(), corner.z()});
    for (std::uint32_t i = first + 1; i + 1 < out_.vertices.size(); ++i)
      out_.faces.push_back({first, is_flipped ? i + 1 : i, is_flipped ? i : i + 1});
  }

  std::span<const Operand> operands_;
  WorkLimit work_{steps_allowed(operands_)};
  VolumeTree solids_{operands_, false, work_};
  VolumeTree negatives_{operands_, true, work_};
  double tolerance_ = tolerance_for(solids_.bounds());
  RawMesh out_;
};

}  // namespace
}  // namespace solids

RawMesh subtract(std::vector<Operand> operands) {
  for (Operand& operand : operands) drop_stray_faces(operand.mesh);
  return solids::Subtraction(operands).run();
}

}  // namespace shapedex
