// A short key that does not change when a model is turned or mirrored, whatever its principal axes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "host/descriptor/encoder.h"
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
  Metric metric_;
  std::vector<std::unique_ptr<KeyPart>> parts_;
  std::size_t size_ = 0;
  double reach_ = 0;
};

}  // namespace shapedex
