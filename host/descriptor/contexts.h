#pragma once

#include "host/descriptor/channel_kind.h"
#include "kernels/contexts/pairing.h"

namespace shapedex {

/// 3D shape contexts (Körtgen et al. 2003). It stores a model's samples, from which a match counts
/// their histograms.
class Contexts final : public ChannelKind {
 public:
  /// The settings are within their limits.
  Contexts(const ShapeContexts& settings, std::size_t field) : settings_(settings), field_(field) {}

  [[nodiscard]] const ShapeContexts& settings() const { return settings_; }
  /// Points into the model's field. `number` is for the pairs that are made from it.
  [[nodiscard]] kernels::contexts::ModelView view_of(const ModelList& models, std::size_t model,
                                                     std::uint32_t number) const;

  [[nodiscard]] std::vector<Field> fields() const override;
  void encode(MeshBatch& batch, std::span<Record> records) const override;
  [[nodiscard]] bool stands_alone() const override { return !settings_.with_channels; }
  void add_to(Distance& distance) const override;
  void average(const Distance& distance, const ModelList& members, std::span<std::string> fields,
               const std::function<void()>& after_each_member) const override;
  void check_comparison(const ComparisonCheck& check) const override;

 private:
  ShapeContexts settings_;
  std::size_t field_;
};

}  // namespace shapedex
