#include "host/descriptor/mesh_batch.h"

#include <tbb/parallel_for.h>

#include "kernels/reference/codes.h"

namespace shapedex {
namespace {

// Replaces the description of a mesh by that of its stand-in.
void describe_instead(const StandIn& stand_in, std::span<const kernels::Grid> grids,
                      kernels::Backend& backend, kernels::Description& description) {
  const PreparedMesh& mesh = stand_in.mesh;
  kernels::Description found = std::move(backend.describe(std::array{mesh.view()}, grids)[0]);
  description.sums = std::move(found.sums);
  description.codes = std::move(found.codes);
  kernels::Pose& pose = description.pose;
  pose.axes = found.pose.axes;
  if (stand_in.has_moved_bodies) return;  // The model's size and place are still its own.
  pose.radius = mesh.unit * found.pose.radius;
  for (int axis = 0; axis < 3; ++axis)
    pose.centre[axis] = mesh.origin[axis] + mesh.unit * found.pose.centre[axis];
}

// All meshes that mark no pixel would otherwise share one uniform density.
void replace_blank_images(const kernels::MeshView& mesh, std::span<const kernels::Grid> grids,
                          kernels::Backend& backend, kernels::Description& description) {
  const auto is_set = [](auto value) { return value != 0; };
  std::vector<std::size_t> visible;
  for (std::size_t g = 0; g < grids.size(); ++g) {
    if (grids[g].origin() != kernels::Origin::kVisible) continue;
    if (std::ranges::any_of(description.sums[g], is_set) ||
        std::ranges::any_of(description.codes[g], is_set))
      return;
    visible.push_back(g);
  }
  if (visible.empty()) return;
  const PreparedMesh beads = as_beads(mesh);
  auto found = backend.describe(std::array{beads.view()}, grids);
  for (const std::size_t g : visible) {
    description.sums[g] = std::move(found[0].sums[g]);
    description.codes[g] = std::move(found[0].codes[g]);
  }
}

}  // namespace

MeshBatch::MeshBatch(kernels::Backend& backend, const kernels::Sources& sources,
                     std::span<const kernels::Grid> grids)
    : backend_(&backend), meshes_(1), descriptions_(1) {
  for (const kernels::Grid& grid : grids) {
    kernels::GaussianSums& sums = descriptions_[0].sums.emplace_back();
    kernels::Code& code = descriptions_[0].codes.emplace_back();
    if (grid.origin() != kernels::Origin::kTriangles) continue;
    sums = backend.gaussian_sums({&sources, 1}, grid)[0];
    if (grid.projection() != nullptr) code = kernels::reference::code_of(grid, sums);
  }
}

void MeshBatch::describe(std::span<const kernels::Grid> grids) {
  descriptions_ = backend_->describe(meshes_, grids);
  stand_ins_.resize(size());
  for (std::size_t i = 0; i < size(); ++i) {
    if (may_be_scattered(meshes_[i], descriptions_[i].pose))
      stand_ins_[i] = drawn_together(meshes_[i]);
    if (stand_ins_[i]) {
      describe_instead(*stand_ins_[i], grids, *backend_, descriptions_[i]);
      meshes_[i] = stand_ins_[i]->mesh.view();
    }
    replace_blank_images(meshes_[i], grids, *backend_, descriptions_[i]);
  }
}

const kernels::Sources& MeshBatch::sources(kernels::Origin origin, std::size_t mesh) {
  if (origin == kernels::Origin::kVisible) {
    if (visible_.empty()) visible_ = backend_->visible_sources(meshes_);
    return visible_[mesh][0];
  }
  if (surfaces_.empty()) surfaces_ = backend_->surfaces(meshes_);
  return surfaces_[mesh].sources;
}

std::span<const kernels::contexts::Model> MeshBatch::samples(
    const kernels::contexts::Sampling& sampling) {
  if (samples_.empty()) {
    samples_.resize(size());
    tbb::parallel_for(std::size_t{0}, size(), [&](std::size_t i) {
      samples_[i] = kernels::contexts::describe(meshes_[i], sampling);
    });
  }
  return samples_;
}

std::vector<kernels::MeshView> views_of(std::span<const PreparedMesh* const> meshes) {
  std::vector<kernels::MeshView> views;
  for (const PreparedMesh* mesh : meshes) views.push_back(mesh->view());
  return views;
}

}  // namespace shapedex
