// A short key that does not change when a model is turned or mirrored, whatever its principal axes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "host/descriptor/harmonics.h"
#include "host/store/snapshot.h"
#include "shapedex/search.h"

namespace shapedex {

/// Made from stored descriptors, so every index has it. Keys are compared by Euclidean distance.
class InvariantKey {
 public:
  /// Of the metric, only the channels and the size count.
  explicit InvariantKey(const Encoder& encoder, Metric metric = {});

  [[nodiscard]] std::size_t size() const { return size_; }
  /// A length that keys stay well within.
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] std::vector<float> of(const ModelList& models, std::size_t model) const;

 private:
  // One channel, pooled into [cell][point]: cells of its scalars, and the targets of its vectors.
  struct Part {
    Part(const Encoder& encoder, std::size_t number);

    [[nodiscard]] std::size_t size() const { return cells * harmonics.set_sizes.size(); }
    void add_pose(const std::uint16_t* bins, std::span<float> out) const;

    std::size_t field;
    std::size_t poses;
    float weight;
    std::size_t cells = 1;
    std::vector<std::uint16_t> pool_of_bin;
    Harmonics harmonics;
  };

  Metric metric_;
  std::vector<Part> parts_;
  std::size_t size_ = 0;
  double reach_ = 0;
};

}  // namespace shapedex
