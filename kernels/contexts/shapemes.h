// Shapemes (section 5.1.2): a model as the histogram of its contexts' nearest codewords.
//
// Contexts are compared by the Euclidean distance of their square roots, which is within a factor
// of two of equation 3 and, unlike it, has a mean. All of it is in integers, so that a model's
// histogram is the same everywhere.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/context_backend.h"

namespace shapedex::kernels::contexts {

/// For each bin, the fourth root of its share of the context, from 0 to `kTopLevel`.
using Shapeme = std::vector<std::uint8_t>;
inline constexpr int kTopLevel = 63;

class Codebook {
 public:
  /// At least one, and all of one size.
  explicit Codebook(std::span<const Shapeme> shapemes);

  [[nodiscard]] std::size_t size() const { return norms_.size(); }
  /// The first of the nearest shapemes.
  [[nodiscard]] std::size_t nearest(std::span<const std::uint16_t> context) const;
  /// How many of a model's contexts each shapeme stands for.
  [[nodiscard]] std::vector<double> histogram(const Histograms& contexts) const;

 private:
  std::size_t bins_;
  std::vector<std::int16_t> roots_;  // [bin][shapeme]
  std::vector<std::int32_t> norms_;
};

/// Lloyd's k-means over contexts of `bins` bins, from a seeded k-means++ start. With fewer distinct
/// contexts than `count`, some shapemes repeat. The result does not depend on the thread count.
std::vector<Shapeme> fit_shapemes(const Histograms& contexts, std::size_t bins, std::size_t count,
                                  std::uint64_t seed);

}  // namespace shapedex::kernels::contexts
