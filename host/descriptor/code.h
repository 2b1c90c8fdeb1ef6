#pragma once

#include "host/descriptor/channel_kind.h"
#include "kernels/code/code.h"

namespace shapedex {

/// The one field that all of a recipe's codes share, since they are matched together.
struct CodeRecord {
  std::vector<kernels::Grid> grids;  ///< With their projections, channel by channel.
  kernels::code::Layout layout;
  float step;  ///< What one step of a value is, in units of distance.
  std::size_t field, first_byte;
};

/// A density, projected on a few axes and rounded to bytes: see kernels/code/code.h.
class Code final : public ChannelKind {
 public:
  static void check(const Recipe& recipe, const Channel& channel);
  /// Of the projection. Ranges and bandwidths are kept as they are.
  static std::unique_ptr<ChannelFitter> fitter(const Recipe& recipe, const Channel& channel,
                                               Call& call);

  Code(const Recipe& recipe, const Channel& channel, ChannelPlace place);

  [[nodiscard]] const CodeRecord& record() const { return *record_; }
  /// Among the recipe's codes.
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] const kernels::code::Basis& basis() const { return grid()->projection()->basis(); }

  [[nodiscard]] std::vector<Field> fields() const override;
  [[nodiscard]] const kernels::Grid* grid() const override { return &record_->grids[number_]; }
  void encode(MeshBatch& batch, std::span<Record> records) const override;
  void add_to(Distance& distance) const override;
  [[nodiscard]] std::unique_ptr<KeyPart> key() const override;
  void average(const Distance& distance, const ModelList& members, std::span<std::string> fields,
               const std::function<void()>& after_each_member) const override;
  [[nodiscard]] std::vector<float> values(const ModelList& models,
                                          std::size_t model) const override;
  [[nodiscard]] std::vector<std::size_t> shape() const override;
  [[nodiscard]] Moves moves() const override;
  [[nodiscard]] std::vector<ExactValues> exact_values(MeshBatch& batch) const override;
  [[nodiscard]] double plain_distance(const ExactValues& a, const ExactValues& b) const override;
  [[nodiscard]] Disagreement disagreement(const ExactValues& a,
                                          const ExactValues& b) const override;
  void check_comparison(const ComparisonCheck& check) const override;

 private:
  /// Pose by pose, as a share of the channel's length.
  [[nodiscard]] std::vector<double> differences(const ExactValues& a, const ExactValues& b,
                                                const Moves& transforms) const;

  std::shared_ptr<const CodeRecord> record_;
  std::size_t number_ = 0;
  std::size_t grid_number_;
};

}  // namespace shapedex
