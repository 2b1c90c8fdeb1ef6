// From a recipe to what is stored for each model.
#pragma once

#include "host/descriptor/channel_kind.h"

namespace shapedex {

/// A recipe's channels by name: its own, and then its shape contexts.
std::vector<std::string> channel_names(const Recipe& recipe);

/// Throws a DataError for a point cloud if a channel needs triangles.
void require_describable(const Recipe& recipe, const PreparedMesh& mesh);

class Encoder {
 public:
  /// Throws a DataError if the recipe is out of its limits or lacks something that is fitted.
  explicit Encoder(Recipe recipe);

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  /// In the order of `channel_names`.
  [[nodiscard]] std::size_t channel_count() const { return channels_.size(); }
  [[nodiscard]] const ChannelKind& channel(std::size_t number) const { return *channels_[number]; }
  /// Of the channels that have one.
  [[nodiscard]] std::span<const kernels::Grid> grids() const { return grids_; }
  /// The pose and the channels, which are all that a search needs.
  [[nodiscard]] std::span<const Field> fields() const {
    return {fields_.data(), first_view_field_};
  }
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  /// Those, and then the views if the recipe has them.
  [[nodiscard]] std::span<const Field> stored_fields() const { return fields_; }
  [[nodiscard]] std::size_t stored_bytes() const;

  /// What the channels take. The meshes must outlive it.
  [[nodiscard]] MeshBatch measure(kernels::Backend& backend,
                                  std::span<const kernels::MeshView> meshes) const;
  /// `batch` is what `measure` made of these meshes.
  [[nodiscard]] std::vector<Record> encode(MeshBatch& batch,
                                           std::span<const PreparedMesh* const> meshes) const;
  /// Both steps.
  std::vector<Record> describe(kernels::Backend& backend,
                               std::span<const PreparedMesh* const> meshes) const;
  /// With all of `stored_fields`.
  std::vector<Record> describe_stored(kernels::Backend& backend,
                                      std::span<const PreparedMesh* const> meshes) const;

 private:
  void add(std::unique_ptr<ChannelKind> channel);

  Recipe recipe_;
  std::vector<std::shared_ptr<const ChannelKind>> channels_;
  std::vector<kernels::Grid> grids_;
  std::vector<Field> fields_;
  std::size_t first_view_field_ = 0;
  std::size_t record_bytes_ = sizeof(PoseRecord);
};

}  // namespace shapedex
