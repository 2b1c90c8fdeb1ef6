#include "kernels/contexts/shapemes.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace shapedex::kernels::contexts {
namespace {

using Context = std::span<const std::uint16_t>;

// The square root of a share of 1.
constexpr int kFullRoot = kTopLevel * kTopLevel;
constexpr int kMaxRounds = 25;

// Calls `use(bin, root)` for each bin that is not empty.
template <class Use>
void for_each_root(Context context, const Use& use) {
  const double total = std::accumulate(context.begin(), context.end(), 0);
  for (std::size_t bin = 0; bin < context.size(); ++bin) {
    if (context[bin] == 0) continue;
    use(bin, static_cast<std::int16_t>(std::lround(kFullRoot * std::sqrt(context[bin] / total))));
  }
}

std::uint8_t level_of(double root) { return std::lround(std::sqrt(root)); }

class KMeans {
 public:
  KMeans(const Histograms& contexts, std::size_t bins)
      : contexts_(contexts), bins_(bins), labels_(contexts.size() / bins) {}

  // Each start is drawn in proportion to its squared distance from the earlier ones.
  [[nodiscard]] std::vector<Shapeme> spread_starts(std::size_t count, std::uint64_t seed) const {
    std::vector<std::int16_t> roots(contexts_.size());
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      for_each_root(context(i), [&](std::size_t bin, int root) { roots[i * bins_ + bin] = root; });
    }
    std::mt19937_64 bits(seed);
    std::vector<std::uint64_t> gaps(labels_.size(), 2 * kFullRoot * kFullRoot);
    std::vector<std::uint64_t> running(gaps.size());
    std::vector<Shapeme> starts;
    while (starts.size() < count) {
      std::partial_sum(gaps.begin(), gaps.end(), running.begin());
      const std::size_t drawn =
          std::ranges::lower_bound(running, bits() % (running.back() + 1)) - running.begin();
      const std::int16_t* const start = &roots[drawn * bins_];
      std::transform(start, start + bins_, starts.emplace_back(bins_).begin(), level_of);
      tbb::parallel_for(std::size_t{0}, gaps.size(), [&](std::size_t i) {
        std::int32_t gap = 0;
        for (std::size_t bin = 0; bin < bins_; ++bin) {
          const auto apart = static_cast<std::int16_t>(roots[i * bins_ + bin] - start[bin]);
          gap += apart * apart;
        }
        gaps[i] = std::min<std::uint64_t>(gaps[i], gap);
      });
    }
    return starts;
  }

  /// A shapeme that no context is nearest to stays as it is.
  std::vector<Shapeme> moved_to_means(std::vector<Shapeme> shapemes) {
    const Codebook codebook(shapemes);
    tbb::parallel_for(std::size_t{0}, labels_.size(),
                      [&](std::size_t i) { labels_[i] = codebook.nearest(context(i)); });
    std::vector<double> sums(shapemes.size() * bins_);
    std::vector<std::size_t> members(shapemes.size());
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      ++members[labels_[i]];
      for_each_root(context(i),
                    [&](std::size_t bin, int root) { sums[labels_[i] * bins_ + bin] += root; });
    }
    for (std::size_t k = 0; k < shapemes.size(); ++k) {
      for (std::size_t bin = 0; bin < bins_ && members[k] > 0; ++bin) {
        shapemes[k][bin] = level_of(sums[k * bins_ + bin] / members[k]);
      }
    }
    return shapemes;
  }

 private:
  [[nodiscard]] Context context(std::size_t i) const { return {&contexts_[i * bins_], bins_}; }

  const Histograms& contexts_;
  std::size_t bins_;
  std::vector<std::size_t> labels_;
};

}  // namespace

Codebook::Codebook(std::span<const Shapeme> shapemes)
    : bins_(shapemes.front().size()), roots_(bins_ * shapemes.size()), norms_(shapemes.size()) {
  for (std::size_t k = 0; k < size(); ++k) {
    std::int64_t norm = 0;
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      const int root = shapemes[k][bin] * shapemes[k][bin];
      roots_[bin * size() + k] = static_cast<std::int16_t>(root);
      norm += root * root;
    }
    // Only a shapeme whose shares add up to far more than 1 comes near the cap.
    norms_[k] = static_cast<std::int32_t>(std::min<std::int64_t>(norm / 2, INT32_MAX));
  }
}

std::size_t Codebook::nearest(Context context) const {
  // Half the squared distance, less the context's own part, which all shapemes share.
  std::vector<std::int32_t> scores = norms_;
  for_each_root(context, [&](std::size_t bin, std::int16_t root) {
    const std::int16_t* const roots = &roots_[bin * scores.size()];
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k] -= root * roots[k];
  });
  return std::min_element(scores.begin(), scores.end()) - scores.begin();
}

std::vector<double> Codebook::histogram(const Histograms& contexts) const {
  std::vector<double> counts(size());
  for (std::size_t first = 0; first < contexts.size(); first += bins_) {
    ++counts[nearest({&contexts[first], bins_})];
  }
  return counts;
}

std::vector<Shapeme> fit_shapemes(const Histograms& contexts, std::size_t bins, std::size_t count,
                                  std::uint64_t seed) {
  KMeans means(contexts, bins);
  std::vector<Shapeme> shapemes = means.spread_starts(count, seed);
  for (int round = 0; round < kMaxRounds; ++round) {
    std::vector<Shapeme> moved = means.moved_to_means(shapemes);
    if (moved == shapemes) break;
    shapemes = std::move(moved);
  }
  return shapemes;
}

}  // namespace shapedex::kernels::contexts
