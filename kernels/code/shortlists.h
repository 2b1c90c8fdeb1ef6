#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "kernels/backend.h"
#include "kernels/math/code.h"

namespace shapedex::kernels::code {

/// For each of some models, the k least keys offered so far. Several threads may offer at once, and
/// the outcome does not depend on the order.
class Shortlists {
 public:
  using Key = math::CodeKey;

  /// A list keeps no key whose distance, at this scale, is beyond its limit.
  Shortlists(float scale, std::size_t k, std::span<const float> limits);

  [[nodiscard]] std::size_t k() const { return k_; }

  /// Only a lesser key can still enter the list. It never rises.
  [[nodiscard]] Key bound(std::size_t list) const {
    return bounds_[list].load(std::memory_order_relaxed);
  }

  void offer(std::size_t list, Key key) {
    if (key < bound(list)) insert(list, key);
  }

  /// Offers `keys[i * k() ...]` to list `first + i`.
  void merge(std::size_t first, std::span<const Key> keys);

  /// Nearest first. Leaves the lists empty.
  std::vector<std::vector<Hit>> take();

 private:
  void insert(std::size_t list, Key key);

  float scale_;
  std::size_t k_;
  std::vector<std::atomic<Key>> bounds_;
  std::vector<std::vector<Key>> heaps_;
  std::array<std::mutex, 251> mutexes_;  // Lists share them. A prime, as tiles are powers of 2.
};

}  // namespace shapedex::kernels::code
