// From a recipe to what is stored for each model.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/descriptor/context_encoder.h"
#include "host/mesh/prepare.h"
#include "kernels/backend.h"
#include "kernels/bound.h"
#include "shapedex/recipe.h"

namespace shapedex {

/// A model's pose and size in its file's coordinates. Indexes store it as it is laid out here.
struct PoseRecord {
  std::array<double, 3> centre;
  std::array<double, 9> axes;
  double radius;
  double area;
  double metres_per_unit;
  std::uint64_t triangles;
};

/// One of the fixed-size things that each model has.
struct Field {
  std::string name;
  std::size_t bytes;
};

/// A model's fields, end to end.
using Record = std::string;

class Encoder {
 public:
  /// Throws a DataError if the recipe is out of its limits or lacks a range or a bandwidth.
  explicit Encoder(Recipe recipe);

  static constexpr std::size_t kPoseField = 0;
  static constexpr std::size_t descriptor_field(std::size_t channel) { return 1 + 2 * channel; }
  /// Empty for a channel that is its own bound.
  static constexpr std::size_t bound_field(std::size_t channel) { return 2 + 2 * channel; }
  /// These two need a recipe with shape contexts.
  [[nodiscard]] std::size_t contexts_field() const { return fields_.size() - 1; }
  [[nodiscard]] const ContextEncoder& contexts() const { return *contexts_; }

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  /// One to a channel. That of shapemes is only a row of bins, with no density on it.
  [[nodiscard]] std::span<const kernels::Grid> grids() const { return grids_; }
  /// Under all 48 transforms.
  [[nodiscard]] const kernels::Symmetry& symmetry(std::size_t channel) const {
    return symmetries_[channel];
  }
  [[nodiscard]] std::span<const Field> fields() const { return fields_; }
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  /// What one fixed-point step of a channel adds to a distance.
  [[nodiscard]] float unit(std::size_t channel) const;

  /// How far apart, in L1, rounding may put two back ends' densities of one mesh.
  [[nodiscard]] double tolerance(std::size_t channel) const;

  /// A channel's descriptor before and after rounding. Each pose of it sums to 1.
  [[nodiscard]] std::vector<double> densities(std::size_t channel,
                                              kernels::GaussianSums sums) const;
  [[nodiscard]] std::vector<std::uint16_t> stored(std::size_t channel,
                                                  kernels::GaussianSums sums) const;

  /// With sums for every channel, and the field of shape contexts if the recipe has them.
  struct Description : kernels::Description {
    std::string contexts;
  };
  std::vector<Description> measure(kernels::Backend& backend,
                                   std::span<const kernels::MeshView> meshes) const;

  std::vector<Record> describe(kernels::Backend& backend,
                               std::span<const PreparedMesh* const> meshes) const;

 private:
  [[nodiscard]] Record encode(const PreparedMesh& mesh, const Description& description) const;

  Recipe recipe_;
  std::vector<kernels::Grid> grids_;
  std::vector<kernels::Grid> density_grids_;
  std::optional<ContextEncoder> contexts_;
  std::vector<kernels::Symmetry> symmetries_;
  std::vector<kernels::BoundKey> bounds_;
  std::vector<Field> fields_;
  std::size_t record_bytes_ = 0;
};

std::vector<kernels::MeshView> views_of(std::span<const PreparedMesh* const> meshes);

}  // namespace shapedex
