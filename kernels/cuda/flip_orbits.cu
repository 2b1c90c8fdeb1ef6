#include <algorithm>

#include "kernels/cuda/flip_orbits.cuh"
#include "kernels/fixed_point.h"

namespace shapedex::kernels::cuda {
namespace {

static_assert(kMaxBins < FlipOrbits::kRepeat);

class BinMoves {
 public:
  explicit BinMoves(const Symmetry& symmetry) : bins_(symmetry.bins) {
    for (unsigned i = 0; i < kTransformCount; ++i) {
      Transform wanted{};
      for (unsigned axis = 0; axis < 3; ++axis) {
        const unsigned to = relabelled_axis(i / kFlips, axis);
        wanted.axis[to] = static_cast<int>(axis);
        wanted.sign[to] = (i >> axis & 1) != 0 ? -1 : 1;
      }
      const auto found = std::find_if(transforms().begin(), transforms().end(), [&](auto& one) {
        return one.axis == wanted.axis && one.sign == wanted.sign;
      });
      tables_[i] = symmetry.permutation(found - transforms().begin()).data();
    }
  }

  std::uint16_t operator()(unsigned relabelling, unsigned flip, std::uint16_t bin) const {
    return bin == bins_ ? bin : tables_[relabelling * kFlips + flip][bin];
  }

  // Whether each relabelling that keeps the bin within its orbit leaves it in place.
  [[nodiscard]] bool suits_base(std::uint16_t bin) const {
    for (unsigned relabelling = 0; relabelling < kRelabellings; ++relabelling) {
      const std::uint16_t image = (*this)(relabelling, 0, bin);
      for (unsigned flip = 1; flip < kFlips && image != bin; ++flip) {
        if ((*this)(0, flip, bin) == image) return false;
      }
    }
    return true;
  }

  [[nodiscard]] unsigned run_of(std::uint16_t base) const {
    unsigned run = 0;
    while (run < kCycles && (*this)(kCycles + run, 0, base) != base) ++run;
    return run;
  }

 private:
  std::size_t bins_;
  std::array<const std::uint16_t*, kTransformCount> tables_;
};

}  // namespace

std::optional<FlipOrbits> FlipOrbits::of(const Symmetry& symmetry) {
  if (symmetry.transforms() != kTransformCount) return std::nullopt;
  const BinMoves moved(symmetry);
  const auto padding = static_cast<std::uint16_t>(symmetry.bins);
  std::array<std::vector<std::uint16_t>, kCycles + 1> runs;
  std::vector<bool> is_taken(symmetry.bins);
  for (std::uint16_t bin = 0; bin < padding; ++bin) {
    if (is_taken[bin] || !moved.suits_base(bin)) continue;
    for (unsigned relabelling = 0; relabelling < kRelabellings; ++relabelling) {
      const std::uint16_t base = moved(relabelling, 0, bin);
      if (!is_taken[base]) runs[moved.run_of(base)].push_back(base);
      for (unsigned flip = 0; flip < kFlips; ++flip) is_taken[moved(0, flip, base)] = true;
    }
  }
  // A bin of vectors always has an image that suits: the one with no negative lead in any axis.
  if (std::find(is_taken.begin(), is_taken.end(), false) != is_taken.end()) return std::nullopt;

  FlipOrbits orbits;
  std::vector<std::uint16_t> bases;
  for (unsigned run = 0; run < runs.size(); ++run) {
    orbits.quads[run] = (runs[run].size() + kQuadOrbits - 1) / kQuadOrbits;
    runs[run].resize(std::size_t{orbits.quads[run]} * kQuadOrbits, padding);
    bases.insert(bases.end(), runs[run].begin(), runs[run].end());
    const unsigned words = (run < kCycles ? kCycles : kRelabellings) * kFlips;
    for (std::size_t first = 0; first < runs[run].size(); first += kQuadOrbits) {
      for (unsigned word = 0; word < words; ++word) {
        for (unsigned i = 0; i < kQuadOrbits; ++i)
          orbits.images.push_back(moved(word / kFlips, word % kFlips, runs[run][first + i]));
      }
    }
  }
  std::vector<std::uint32_t> numbers(symmetry.bins + 1);
  for (std::uint32_t orbit = 0; orbit < bases.size(); ++orbit) numbers[bases[orbit]] = orbit;
  orbits.sources.resize(bases.size() * kRelabellings);
  for (std::uint32_t orbit = 0; orbit < bases.size(); ++orbit) {
    for (unsigned flip = 0; flip < kFlips; ++flip) {
      const std::uint16_t bin = moved(0, flip, bases[orbit]);
      const bool is_repeat = std::count(orbits.bins.end() - flip, orbits.bins.end(), bin) > 0;
      orbits.bins.push_back(is_repeat ? bin | kRepeat : bin);
    }
    for (unsigned relabelling = 0; relabelling < kRelabellings; ++relabelling) {
      const std::uint32_t image = numbers[moved(relabelling, 0, bases[orbit])];
      orbits.sources[image * kRelabellings + relabelling] = orbit;
    }
  }
  return orbits;
}

}  // namespace shapedex::kernels::cuda
