#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/descriptor/bodies.h"
#include "kernels/backend.h"
#include "kernels/contexts/model.h"

namespace shapedex {

/// Some meshes, and what channels are made from. Each of those is worked out once, when a channel
/// first asks for it. For one thread at a time.
class MeshBatch {
 public:
  MeshBatch(kernels::Backend& backend, std::span<const kernels::MeshView> meshes)
      : backend_(&backend), meshes_(meshes.begin(), meshes.end()) {}
  /// One mesh that is known only by its triangles' sources, already described on the grids of
  /// those.
  MeshBatch(kernels::Backend& backend, const kernels::Sources& sources,
            std::span<const kernels::Grid> grids);

  /// Finds each pose and sums the grids. From then on a scattered mesh is replaced by its stand-in.
  void describe(std::span<const kernels::Grid> grids);
  [[nodiscard]] const kernels::Description& description(std::size_t mesh) const {
    return descriptions_[mesh];
  }

  [[nodiscard]] kernels::Backend& backend() const { return *backend_; }
  [[nodiscard]] std::size_t size() const { return meshes_.size(); }
  [[nodiscard]] const kernels::MeshView& mesh(std::size_t mesh) const { return meshes_[mesh]; }

  /// Of the visible surface, those of the first pose.
  const kernels::Sources& sources(kernels::Origin origin, std::size_t mesh);
  /// A recipe has one sampling.
  std::span<const kernels::contexts::Model> samples(const kernels::contexts::Sampling& sampling);

 private:
  kernels::Backend* backend_;
  std::vector<kernels::MeshView> meshes_;
  std::vector<std::optional<StandIn>> stand_ins_;
  std::vector<kernels::Description> descriptions_;
  std::vector<kernels::Surface> surfaces_;
  std::vector<kernels::VisibleSources> visible_;
  std::vector<kernels::contexts::Model> samples_;
};

std::vector<kernels::MeshView> views_of(std::span<const PreparedMesh* const> meshes);

}  // namespace shapedex
