// Fits a channel's basis to a collection: the principal axes of its square-root densities, partly
// whitened. Every density counts in all its transforms, so each axis lies within one irreducible
// action of the group, and the eigenproblems have a row for each orbit instead of each bin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "kernels/code/packed_basis.h"

namespace shapedex::kernels::code {

/// An axis of variance v is scaled by (v + kNoiseVariance)^-kWhitening; 0.5 would whiten fully.
/// Both were chosen on half of the classes of the Princeton Shape Benchmark's training set, and
/// scores are flat around them. The noise keeps a small or uniform collection from magnifying what
/// it lacks.
inline constexpr double kWhitening = 0.3;
inline constexpr double kNoiseVariance = 3e-5;

/// For a grid that no transform changes. The eigenproblem then takes some ten seconds.
inline constexpr std::size_t kMaxInvariantBins = 2048;

class Fitter {
 public:
  /// `symmetry` is the grid's, with all its transforms. Throws std::invalid_argument beyond
  /// kMaxInvariantBins.
  explicit Fitter(Symmetry symmetry);

  /// The most memory that one takes, however many models it is given.
  static std::size_t bytes(const Symmetry& symmetry);

  /// Takes a model's Gaussian sums as [pose][bin], on any thread. Totals are integers, so neither
  /// the order of the models nor the number of threads changes a bit of the result.
  void add(std::span<const double> sums);

  /// Keeps at most `values` in each pose: whole triples where transforms change the grid, at least
  /// one, and no more than the grid holds. Any number of models will do, even none.
  [[nodiscard]] PackedBasis fit(std::size_t values) const;

 private:
  Symmetry symmetry_;
  Folding folding_;
  mutable std::mutex mutex_;
  std::uint64_t count_ = 0;             ///< Of poses.
  std::vector<std::int64_t> totals_;    ///< [orbit], of kind 0.
  std::vector<std::int64_t> products_;  ///< [kind][orbit][orbit], the lower triangles.
};

}  // namespace shapedex::kernels::code
