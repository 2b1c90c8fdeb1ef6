// A short key that does not change when a model is turned or mirrored, whatever its principal axes:
// the energies of spherical harmonics, after Kazhdan, Funkhouser and Rusinkiewicz 2003.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/index/snapshot.h"
#include "shapedex/search.h"

namespace shapedex {

/// Made from stored descriptors, so every index has it. Keys are compared by Euclidean distance.
class InvariantKey {
 public:
  /// Of the metric, only the channels and the size count.
  explicit InvariantKey(const Encoder& encoder, Metric metric = {});

  [[nodiscard]] std::size_t size() const { return size_; }
  /// No value is negative, and no two keys are farther apart than this.
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] std::vector<float> of(const ModelList& models, std::size_t model) const;

 private:
  // One channel, pooled into [cell][direction]. Without a direction axis there is one direction.
  struct Part {
    std::size_t field;
    float weight;
    std::vector<std::uint16_t> pool_of_bin;
    std::size_t cells = 1;
    std::size_t directions = 1;
    std::size_t degrees = 1;
    std::vector<float> analysis{1};  // [harmonic][direction]
  };

  static Part part_of(const Encoder& encoder, std::size_t channel);

  Metric metric_;
  std::vector<Part> parts_;
  std::size_t size_ = 0;
  double reach_ = 0;
};

}  // namespace shapedex
