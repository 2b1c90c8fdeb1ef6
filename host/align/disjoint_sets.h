#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "host/io/sequences.h"

namespace shapedex::align {

/// Union-find. A set goes by the least of its members.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(first_numbers(size)) {}

  std::uint32_t find(std::uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace shapedex::align
