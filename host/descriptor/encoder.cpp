#include "host/descriptor/encoder.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "host/descriptor/contexts.h"
#include "host/descriptor/limits.h"
#include "host/io/hash.h"
#include "host/scans/model_views.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

PoseRecord pose_in_file(const PreparedMesh& mesh, const kernels::Pose& pose) {
  PoseRecord placed{{},
                    pose.axes,
                    pose.radius * mesh.unit,
                    mesh.info.area,
                    mesh.info.metres_per_unit,
                    mesh.info.triangles};
  for (int axis = 0; axis < 3; ++axis)
    placed.centre[axis] = mesh.origin[axis] + mesh.unit * pose.centre[axis];

  return placed;
}

}  // namespace

std::vector<std::string> channel_names(const Recipe& recipe) {
  std::vector<std::string> names;
  for (const Channel& channel : recipe.channels) names.push_back(channel.name);
  if (recipe.contexts) names.emplace_back(kContextsName);
  return names;
}

void require_describable(const Recipe& recipe, const PreparedMesh& mesh) {
  const auto is_visible = [](const Channel& one) { return one.surface == SurfaceKind::kVisible; };
  if (!mesh.is_cloud() || (!recipe.contexts && std::ranges::all_of(recipe.channels, is_visible)))
    return;
  throw DataError(fmt::format(
      "it is a point cloud, and the recipe '{}' needs triangles; the presets 'default' and "
      "'visible' take clouds",
      recipe.name));
}

Encoder::Encoder(Recipe recipe)
    : recipe_(std::move(recipe)), fields_{{"pose", sizeof(PoseRecord)}} {
  check_limits(recipe_);
  for (const Channel& channel : recipe_.channels)
    add(make_channel(recipe_, channel, {fields_.size(), record_bytes_, grids_.size(), channels_}));
  if (recipe_.contexts) add(std::make_unique<Contexts>(*recipe_.contexts, fields_.size()));
  first_view_field_ = fields_.size();
  if (recipe_.views) std::ranges::copy(scans::view_fields(), std::back_inserter(fields_));
}

std::size_t Encoder::stored_bytes() const {
  std::size_t bytes = 0;
  for (const Field& field : fields_) bytes += field.bytes;
  return bytes;
}

void Encoder::add(std::unique_ptr<ChannelKind> channel) {
  for (Field& field : channel->fields())
    record_bytes_ += fields_.emplace_back(std::move(field)).bytes;
  if (const kernels::Grid* grid = channel->grid()) grids_.push_back(*grid);
  channels_.push_back(std::move(channel));
}

MeshBatch Encoder::measure(kernels::Backend& backend,
                           std::span<const kernels::MeshView> meshes) const {
  MeshBatch batch(backend, meshes);
  batch.describe(grids_);
  return batch;
}

std::vector<Record> Encoder::encode(MeshBatch& batch,
                                    std::span<const PreparedMesh* const> meshes) const {
  std::vector<Record> records(meshes.size());
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    records[i].reserve(record_bytes_);
    records[i] += bytes_of(std::array{pose_in_file(*meshes[i], batch.description(i).pose)});
  }
  for (const auto& channel : channels_) channel->encode(batch, records);
  return records;
}

std::vector<Record> Encoder::describe(kernels::Backend& backend,
                                      std::span<const PreparedMesh* const> meshes) const {
  for (const PreparedMesh* mesh : meshes) require_describable(recipe_, *mesh);
  MeshBatch batch = measure(backend, views_of(meshes));
  return encode(batch, meshes);
}

std::vector<Record> Encoder::describe_stored(kernels::Backend& backend,
                                             std::span<const PreparedMesh* const> meshes) const {
  std::vector<Record> records = describe(backend, meshes);
  if (!recipe_.views) return records;
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    records[i].reserve(stored_bytes());
    scans::append_fields(scans::model_views_of(*meshes[i], backend), records[i]);
  });
  return records;
}

}  // namespace shapedex
