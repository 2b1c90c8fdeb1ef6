#include "host/descriptor/encoder.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "host/descriptor/bodies.h"
#include "host/descriptor/features.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/scott.h"
#include "host/io/hash.h"
#include "kernels/fixed_point.h"
#include "kernels/octahedron.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

static_assert(sizeof(PoseRecord) == 128 && std::endian::native == std::endian::little,
              "the index format depends on both");

kernels::Axis targets_of(const Axis& axis) {
  const FeatureTraits& feature = traits(axis);
  // Until a mesh brings its own, any bandwidth will do.
  const std::vector<double> h = is_per_mesh(axis) ? std::vector(3, 1.0) : axis.bandwidth;
  if (feature.kind == FeatureTraits::kDirection) {
    return kernels::Axis::direction(feature.column,
                                    axis.directions == Directions::kCube
                                        ? kernels::cube_directions()
                                        : kernels::octahedral_directions(axis.level),
                                    {h[0], h[1], h[2]});
  }
  const auto [low, high] = *axis.range;
  return feature.kind == FeatureTraits::kScalar
             ? kernels::Axis::scalar(feature.column, axis.bins, low, high, h[0])
             : kernels::Axis::position(feature.column, axis.bins, high, {h[0], h[1], h[2]});
}

kernels::Grid grid_of(const Channel& channel) {
  std::vector<kernels::Axis> axes;
  if (channel.shapemes > 0)
    axes.push_back(kernels::Axis::scalar(kernels::kR, channel.shapemes, 0, 1, 1));
  for (const Axis& axis : channel.axes) {
    const FeatureTraits& feature = traits(axis);
    const auto& h = axis.bandwidth;
    if (h.empty() || (feature.kind != FeatureTraits::kDirection && !axis.range)) {
      throw DataError(fmt::format("channel '{}': {} has no {}; `shapedex calibrate` fits one",
                                  channel.name, feature.name, h.empty() ? "bandwidth" : "range"));
    }
    axes.push_back(targets_of(axis));
  }
  return kernels::Grid(std::move(axes), channel.surface == SurfaceKind::kVisible
                                            ? kernels::Origin::kVisible
                                            : kernels::Origin::kTriangles);
}

// Replaces the sums of the channels that take each mesh's own bandwidths. `grids` are those of the
// channels with axes.
void sum_per_mesh(const Recipe& recipe, std::span<const kernels::Grid> grids,
                  kernels::Backend& backend, const kernels::MeshView& mesh,
                  std::vector<kernels::GaussianSums>& sums) {
  std::optional<kernels::Sources> sources;
  std::size_t density = 0;
  for (const Channel& channel : recipe.channels) {
    if (is_per_mesh(channel)) {
      if (!sources) sources = std::move(backend.surfaces({&mesh, 1})[0].sources);
      const kernels::Grid own = grid_for_mesh(channel, grids[density], *sources, mesh.faces.size());
      sums[density] = backend.gaussian_sums({&*sources, 1}, own)[0];
    }
    if (channel.shapemes == 0) ++density;
  }
}

// Replaces the description of a mesh by that of its stand-in.
void describe_instead(const StandIn& stand_in, std::span<const kernels::Grid> grids,
                      kernels::Backend& backend, kernels::Description& description) {
  const PreparedMesh& mesh = stand_in.mesh;
  kernels::Description found = std::move(backend.describe(std::array{mesh.view()}, grids)[0]);
  description.sums = std::move(found.sums);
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
  std::vector<std::size_t> visible;
  for (std::size_t g = 0; g < grids.size(); ++g) {
    if (grids[g].origin() != kernels::Origin::kVisible) continue;
    if (std::ranges::any_of(description.sums[g], [](double sum) { return sum != 0; })) return;
    visible.push_back(g);
  }
  if (visible.empty()) return;
  const PreparedMesh beads = as_beads(mesh);
  auto found = backend.describe(std::array{beads.view()}, grids);
  for (const std::size_t g : visible) description.sums[g] = std::move(found[0].sums[g]);
}

}  // namespace

Encoder::Encoder(Recipe recipe)
    : recipe_(std::move(recipe)), fields_{{"pose", sizeof(PoseRecord)}} {
  check_limits(recipe_);
  for (const Channel& channel : recipe_.channels) {
    grids_.push_back(grid_of(channel));
    if (channel.shapemes == 0) density_grids_.push_back(grids_.back());
    symmetries_.push_back(kernels::grid_symmetry(grids_.back(), kernels::kTransformCount));
    bounds_.emplace_back(symmetries_.back());
    const std::size_t bin_bytes = grids_.back().poses() * sizeof(std::uint16_t);
    fields_.push_back({"channel/" + channel.name, channel.bins() * bin_bytes});
    fields_.push_back({"bound/" + channel.name, bounds_.back().bins() * bin_bytes});
  }
  if (recipe_.contexts) fields_.push_back({"contexts", contexts_.emplace(recipe_).field_bytes()});
  for (const Field& field : fields_) record_bytes_ += field.bytes;
}

float Encoder::unit(std::size_t channel) const {
  return static_cast<float>(recipe_.channels[channel].weight /
                            kernels::fixed_point_scale(grids_[channel].bins()));
}

double Encoder::tolerance(std::size_t channel) const {
  // A point on the edge of a bin can send its context, a hundredth of the whole, to another
  // shapeme.
  if (recipe_.channels[channel].shapemes > 0) return 0.1;
  // Float32 can tip a nearly flat or nearly cancelling fan, or a few pixels on an outline.
  return recipe_.channels[channel].surface == SurfaceKind::kVisible ? 1e-2 : 1e-3;
}

std::vector<double> Encoder::densities(std::size_t channel, kernels::GaussianSums sums) const {
  if (recipe_.channels[channel].square_root) {
    for (double& sum : sums) sum = std::sqrt(sum);
  }
  const std::size_t bins = grids_[channel].bins();
  for (std::span<double> rest = sums; !rest.empty(); rest = rest.subspan(bins))
    std::copy_n(kernels::normalised(rest.first(bins)).begin(), bins, rest.begin());
  return sums;
}

std::vector<std::uint16_t> Encoder::stored(std::size_t channel, kernels::GaussianSums sums) const {
  return kernels::rounded(densities(channel, std::move(sums)), grids_[channel].bins());
}

std::vector<Encoder::Description> Encoder::measure(
    kernels::Backend& backend, std::span<const kernels::MeshView> meshes) const {
  std::vector<kernels::MeshView> views(meshes.begin(), meshes.end());
  std::vector<Description> result;
  for (kernels::Description& one : backend.describe(views, density_grids_))
    result.push_back({std::move(one), {}});
  std::vector<std::optional<StandIn>> stand_ins(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (may_be_scattered(views[i], result[i].pose)) stand_ins[i] = drawn_together(views[i]);
    if (stand_ins[i]) {
      describe_instead(*stand_ins[i], density_grids_, backend, result[i]);
      views[i] = stand_ins[i]->mesh.view();
    }
    replace_blank_images(views[i], density_grids_, backend, result[i]);
    sum_per_mesh(recipe_, density_grids_, backend, views[i], result[i].sums);
  }
  if (!contexts_) return result;
  std::vector<ContextEncoder::Encoded> encoded = contexts_->encode(backend.contexts(), views);
  const auto place =
      std::ranges::find_if(recipe_.channels, &Channel::shapemes) - recipe_.channels.begin();
  for (std::size_t i = 0; i < views.size(); ++i) {
    auto& [field, shapemes] = encoded[i];
    result[i].contexts = std::move(field);
    if (!shapemes.empty())
      result[i].sums.insert(result[i].sums.begin() + place, std::move(shapemes));
  }
  return result;
}

std::vector<Record> Encoder::describe(kernels::Backend& backend,
                                      std::span<const PreparedMesh* const> meshes) const {
  const std::vector<Description> descriptions = measure(backend, views_of(meshes));
  std::vector<Record> records;
  for (std::size_t i = 0; i < meshes.size(); ++i)
    records.push_back(encode(*meshes[i], descriptions[i]));
  return records;
}

Record Encoder::encode(const PreparedMesh& mesh, const Description& description) const {
  const kernels::Pose& pose = description.pose;
  PoseRecord placed{{},
                    pose.axes,
                    pose.radius * mesh.unit,
                    mesh.info.area,
                    mesh.info.metres_per_unit,
                    mesh.info.triangles};
  for (int axis = 0; axis < 3; ++axis)
    placed.centre[axis] = mesh.origin[axis] + mesh.unit * pose.centre[axis];

  Record record;
  record.reserve(record_bytes_);
  record += bytes_of(std::span(&placed, 1));
  for (std::size_t channel = 0; channel < grids_.size(); ++channel) {
    const std::vector<std::uint16_t> descriptor = stored(channel, description.sums[channel]);
    record += bytes_of(descriptor);
    record += bytes_of(bounds_[channel].of(descriptor));
  }
  record += description.contexts;
  return record;
}

std::vector<kernels::MeshView> views_of(std::span<const PreparedMesh* const> meshes) {
  std::vector<kernels::MeshView> views;
  for (const PreparedMesh* mesh : meshes) views.push_back(mesh->view());
  return views;
}

}  // namespace shapedex
