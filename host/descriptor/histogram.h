#pragma once

#include "host/descriptor/channel_kind.h"
#include "kernels/bound.h"

namespace shapedex {

/// What the kinds share that store 16-bit shares of a whole, and compare them by L1.
class Histogram : public ChannelKind {
 public:
  [[nodiscard]] const Channel& channel() const { return channel_; }
  /// Under all of its transforms.
  [[nodiscard]] const kernels::Symmetry& symmetry() const { return symmetry_; }
  [[nodiscard]] std::size_t field() const { return field_; }
  /// Empty for a channel that is its own bound.
  [[nodiscard]] std::size_t bound_field() const { return field() + 1; }
  [[nodiscard]] std::size_t bound_bins() const { return bound_.bins(); }
  /// What one fixed-point step adds to a distance.
  [[nodiscard]] float unit() const;

  /// Before and after rounding. Each pose sums to 1.
  [[nodiscard]] ExactValues shares(std::vector<double> sums) const;
  [[nodiscard]] std::vector<std::uint16_t> rounded(std::vector<double> sums) const;
  [[nodiscard]] std::span<const std::uint16_t> stored(const ModelList& models,
                                                      std::size_t model) const;

  [[nodiscard]] std::vector<Field> fields() const final;
  void encode(MeshBatch& batch, std::span<Record> records) const final;
  void add_to(Distance& distance) const final;
  void average(const Distance& distance, const ModelList& members, std::span<std::string> fields,
               const std::function<void()>& after_each_member) const final;
  [[nodiscard]] std::vector<float> values(const ModelList& models, std::size_t model) const final;
  [[nodiscard]] std::vector<std::size_t> shape() const final;
  [[nodiscard]] std::vector<ExactValues> exact_values(MeshBatch& batch) const final;
  [[nodiscard]] Moves moves() const final;
  [[nodiscard]] double plain_distance(const ExactValues& a, const ExactValues& b) const final;
  [[nodiscard]] Disagreement disagreement(const ExactValues& a, const ExactValues& b) const final;
  void check_comparison(const ComparisonCheck& check) const final;

 protected:
  /// `tolerance` is how far apart, in L1, rounding may put two back ends' shares.
  Histogram(Channel channel, kernels::Symmetry symmetry, double tolerance, ChannelPlace place);

  [[nodiscard]] std::size_t grid_number() const { return grid_number_; }

 private:
  /// For each mesh, pose by pose.
  [[nodiscard]] virtual std::vector<std::vector<double>> sums(MeshBatch& batch) const = 0;

  Channel channel_;
  kernels::Symmetry symmetry_;
  kernels::BoundKey bound_;
  double tolerance_;
  std::size_t field_, grid_number_;
};

}  // namespace shapedex
