// Codes and projections of no shape at all, for a GPU's self-test, the tests and the benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/code/backend.h"
#include "kernels/grid.h"

namespace shapedex::kernels::code {

/// Records that point in random directions. The triples of each pose are nearly as long as they may
/// be, and the invariant values up to 100.
class RandomCodes {
 public:
  RandomCodes(const Sizes& sizes, std::size_t count, std::uint32_t seed);
  RandomCodes(const RandomCodes&) = delete;
  RandomCodes& operator=(const RandomCodes&) = delete;

  /// Of all values and transforms.
  [[nodiscard]] Metric metric() const;
  [[nodiscard]] Models models() const { return {records_}; }
  [[nodiscard]] std::span<std::int8_t> record(std::size_t model) {
    return std::span(bytes_).subspan(model * sizes_.record_bytes(), sizes_.record_bytes());
  }

 private:
  Sizes sizes_;
  Code bytes_;
  std::vector<const std::int8_t*> records_;
};

/// The grid with a projection on random axes, to a length of 120.
Grid with_random_projection(Grid grid, const Sizes& sizes, std::uint32_t seed);

}  // namespace shapedex::kernels::code
