// Re-ranking as docs/internals/methods.md describes it, on dense float64 matrices and with an exact
// solver. It shares no code with the library. The numbered steps are those of that page.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace shapedex::testing {

class DenseRerank {
 public:
  using Row = std::vector<double>;
  using Matrix = std::vector<Row>;

  /// `plain` has the distances between distinct shapes, of which `query` is one.
  DenseRerank(const Matrix& plain, std::size_t query) : plain_(plain), query_(query) {
    for (std::size_t shape = 0; shape < plain.size(); ++shape) links_.push_back(nearest(shape, 16));
    region_ = nearest(query, 48);
    region_.insert(region_.begin(), query);
    solve();
    for (int step = 0; step < 3; ++step) {
      grow();
      solve();
    }
  }

  /// Step 5: the query's re-ranked distance to every shape.
  [[nodiscard]] Row distances() const {
    Row result = plain_[query_];
    const auto g = [&](std::size_t i) { return flow_[i] * std::pow(degrees_[i], 0.25); };
    for (std::size_t i = 1; i < region_.size(); ++i)
      result[region_[i]] /= std::sqrt(1 + 1000 * g(i) / g(0));
    return result;
  }

 private:
  using Shapes = std::vector<std::size_t>;

  [[nodiscard]] Shapes by_rising(const Row& values) const {
    Shapes shapes(plain_.size());
    std::iota(shapes.begin(), shapes.end(), 0);
    std::ranges::stable_sort(shapes, {}, [&](std::size_t shape) { return values[shape]; });
    return shapes;
  }

  // Step 1.
  [[nodiscard]] Shapes nearest(std::size_t shape, std::size_t count) const {
    Shapes others = by_rising(plain_[shape]);
    std::erase(others, shape);
    others.resize(std::min(count, others.size()));
    return others;
  }

  // Step 2, in three parts.
  [[nodiscard]] double scale(std::size_t shape) const {
    Row lengths;
    for (const std::size_t other : links_[shape]) {
      if (plain_[shape][other] >= plain_[shape][links_[shape].back()] / 4 && lengths.size() < 6)
        lengths.push_back(plain_[shape][other]);
    }
    const double mean = std::accumulate(lengths.begin(), lengths.end(), 0.0) / lengths.size();
    return shape == query_ ? mean : std::max(mean, 0.7 * scale(query_));
  }

  static double affinity(double z) { return std::exp(-11 * (std::max(z, 0.6) - 1)); }

  [[nodiscard]] double overlap(std::size_t a, std::size_t b) const {
    const auto neighbourhood = [&](std::size_t shape) {
      Row weights(plain_.size());
      weights[shape] = 1;
      for (std::size_t rank = 1; rank <= std::min<std::size_t>(8, links_[shape].size()); ++rank)
        weights[links_[shape][rank - 1]] = 1 - rank / 9.0;
      return weights;
    };
    const auto dot = [](const Row& x, const Row& y) {
      return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
    };
    const Row x = neighbourhood(a);
    const Row y = neighbourhood(b);
    return dot(x, y) / std::sqrt(dot(x, x) * dot(y, y));
  }

  [[nodiscard]] std::size_t place_in_region(std::size_t shape) const {
    return std::ranges::find(region_, shape) - region_.begin();
  }

  // Step 3.
  void solve() {
    const std::size_t size = region_.size();
    Matrix w(size, Row(size));
    for (std::size_t i = 0; i < size; ++i) {
      w[i][i] = 1;
      const std::size_t a = region_[i];
      for (const std::size_t b : links_[a]) {
        const std::size_t j = place_in_region(b);
        if (j == size) continue;
        const double z = plain_[a][b] / std::sqrt(scale(a) * scale(b));
        w[j][i] = w[i][j] += affinity(z) * (overlap(a, b) + 0.02) / 2;
      }
    }
    degrees_.clear();
    Matrix system = w;
    for (std::size_t i = 0; i < size; ++i) {
      degrees_.push_back(std::accumulate(w[i].begin(), w[i].end(), 0.0));
      for (std::size_t j = 0; j < size; ++j)
        system[i][j] = (i == j ? degrees_[i] : 0) - 0.95 * w[i][j];
      system[i].push_back(i == 0 ? 1 : 0);
    }
    // Gauss-Jordan elimination. The diagonal dominates, so it needs no pivoting.
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
      for (std::size_t i = 0; i < size; ++i) {
        if (i == pivot) continue;
        const double factor = system[i][pivot] / system[pivot][pivot];
        for (std::size_t j = pivot; j <= size; ++j) system[i][j] -= factor * system[pivot][j];
      }
    }
    flow_.clear();
    for (std::size_t i = 0; i < size; ++i) flow_.push_back(system[i][size] / system[i][i]);
  }

  // Step 4.
  void grow() {
    Row drawn(plain_.size());  // Negative, so that the most comes first.
    for (std::size_t i = 0; i < region_.size(); ++i) {
      const std::size_t a = region_[i];
      for (const std::size_t b : links_[a]) {
        if (place_in_region(b) == region_.size())
          drawn[b] -= flow_[i] * affinity(plain_[a][b] / scale(a));
      }
    }
    Shapes outside = by_rising(drawn);
    std::erase_if(outside, [&](std::size_t shape) { return drawn[shape] == 0; });
    outside.resize(std::min<std::size_t>(outside.size(), 64));
    region_.insert(region_.end(), outside.begin(), outside.end());
  }

  Matrix plain_;
  std::size_t query_;
  std::vector<Shapes> links_;
  Shapes region_;  // The query first.
  Row degrees_, flow_;
};

}  // namespace shapedex::testing
