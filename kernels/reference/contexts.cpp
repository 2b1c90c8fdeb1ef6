#include "kernels/reference/contexts.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>

#include "kernels/math/contexts.h"

namespace shapedex::kernels::reference {
namespace {

using contexts::Bins;
using contexts::Cloud;
using contexts::CostMatrix;
using contexts::Histograms;
using contexts::kFullCost;
using std::numbers::pi;
using Vec3 = math::Vec3<double>;
using Viewpoint = math::Viewpoint<double>;

std::vector<Viewpoint> viewpoints(const Bins& bins, Cloud cloud, const contexts::Side& side) {
  const auto wide = [](const math::Vec3<float>& v) { return Vec3{v.x, v.y, v.z}; };
  std::vector<Viewpoint> views;
  for (const contexts::Sample& sample : cloud) {
    const auto [place, axes] = math::viewpoint_at(math::place_of(sample, side), bins.frame);
    views.push_back({wide(place), {wide(axes[0]), wide(axes[1]), wide(axes[2])}});
  }
  return views;
}

unsigned bin_by_angles(const Bins& bins, const Vec3& offset) {
  const auto shell = std::count_if(bins.squared_radii, bins.squared_radii + bins.shells - 1,
                                   [&](double squared) { return dot(offset, offset) > squared; });
  // Adding 0 drops the sign of a zero, which would turn an angle by half a turn.
  const double latitude = std::atan2(std::hypot(offset.y, offset.z), offset.x + 0.0) / pi;
  const double longitude = std::atan2(offset.z + 0.0, offset.y + 0.0) / (2 * pi);
  const auto band = static_cast<unsigned>(std::max(std::ceil(latitude * bins.bands) - 1, 0.0));
  const double turn = std::ceil(std::abs(longitude) * bins.sectors - 0.5);
  const auto sector = static_cast<unsigned>(bins.sectors + std::copysign(turn, longitude));
  return (shell * bins.bands + band) * bins.sectors + sector % bins.sectors;
}

Histograms count(const Bins& bins, std::span<const Viewpoint> views) {
  Histograms counts(views.size() * bins.count());
  for (std::size_t i = 0; i < views.size(); ++i) {
    const auto& [place, axes] = views[i];
    for (std::size_t j = 0; j < views.size(); ++j) {
      const Vec3 d = views[j].place - place;
      const Vec3 offset{dot(d, axes[0]), dot(d, axes[1]), dot(d, axes[2])};
      if (j != i) ++counts[i * bins.count() + bin_by_angles(bins, offset)];
    }
  }
  return counts;
}

CostMatrix cost_matrix(const Bins& bins, std::span<const Cloud> clouds,
                       const contexts::Pair& pair) {
  const auto p = viewpoints(bins, clouds[pair.rows.cloud], pair.rows);
  const auto q = viewpoints(bins, clouds[pair.columns.cloud], pair.columns);
  const Histograms g = count(bins, p);
  const Histograms h = count(bins, q);
  const contexts::Weights& w = pair.weights;
  CostMatrix matrix{static_cast<unsigned>(p.size()), static_cast<unsigned>(q.size()), {}};
  for (std::size_t i = 0; i < p.size(); ++i) {
    for (std::size_t j = 0; j < q.size(); ++j) {
      double shape = 0;
      for (std::size_t k = 0; k < bins.count(); ++k) {
        const double a = g[i * bins.count() + k] / (p.size() - 1.0);
        const double b = h[j * bins.count() + k] / (q.size() - 1.0);
        if (a + b > 0) shape += (a - b) * (a - b) / (a + b) / 2;
      }
      const double cost = w.gamma[0] * shape + w.gamma[1] * appearance_term(w, p[i], q[j]) +
                          w.gamma[2] * position_term(w, p[i].place, q[j].place);
      matrix.costs.push_back(std::lround(cost * kFullCost));
    }
  }
  return matrix;
}

// Rows and columns count from 1; column 0 holds the row that is being placed.
contexts::Assignment hungarian(const CostMatrix& matrix, std::int32_t outlier_cost) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const unsigned n = std::max(matrix.rows, matrix.columns);
  const auto cost = [&](unsigned i, unsigned j) -> double {
    if (i > matrix.rows || j > matrix.columns) return outlier_cost;
    return std::min<double>(matrix.costs[(i - 1) * matrix.columns + j - 1], outlier_cost);
  };
  std::vector<double> u(n + 1), v(n + 1);
  std::vector<unsigned> row_of(n + 1), before(n + 1);
  for (unsigned row = 1; row <= n; ++row) {
    row_of[0] = row;
    std::vector<double> slack(n + 1, kInfinity);
    std::vector<bool> reached(n + 1);
    unsigned column = 0;
    while (row_of[column] != 0) {
      reached[column] = true;
      const unsigned i = row_of[column];
      unsigned tightest = 0;
      for (unsigned j = 1; j <= n; ++j) {
        if (reached[j]) continue;
        if (const double reduced = cost(i, j) - u[i] - v[j]; reduced < slack[j]) {
          slack[j] = reduced;
          before[j] = column;
        }
        if (tightest == 0 || slack[j] < slack[tightest]) tightest = j;
      }
      const double step = slack[tightest];
      for (unsigned j = 0; j <= n; ++j) {
        if (reached[j]) u[row_of[j]] += step;
        (reached[j] ? v[j] : slack[j]) -= step;
      }
      column = tightest;
    }
    for (; column != 0; column = before[column]) row_of[column] = row_of[before[column]];
  }
  std::vector<std::int32_t> column_of(n);
  for (unsigned j = 1; j <= n; ++j) column_of[row_of[j] - 1] = static_cast<std::int32_t>(j - 1);
  return without_dummies(matrix, column_of, outlier_cost);
}

double soft_cost(const std::vector<double>& costs, double softness) {
  const auto [least, most] = std::ranges::minmax(costs);
  double squares = 0;
  for (const double cost : costs) squares += (cost - least) * (cost - least);
  const double threshold = softness * std::sqrt(squares / costs.size()) * (most - least);
  double weights = 0;
  double sum = 0;
  for (const double cost : costs) {
    const double weight = std::max(least + threshold - cost, 0.0);
    weights += weight;
    sum += weight * cost;
  }
  return weights > 0 ? sum / weights : least;
}

double distance(const contexts::Matcher& matcher, const CostMatrix& matrix) {
  if (matcher.matching == contexts::Matching::kHard) {
    const double total = hungarian(matrix, matcher.outlier_cost).total;
    return total / kFullCost / std::min(matrix.rows, matrix.columns);
  }
  std::vector<std::vector<double>> rows(matrix.rows), columns(matrix.columns);
  for (std::size_t i = 0; i < matrix.costs.size(); ++i) {
    rows[i / matrix.columns].push_back(1.0 * matrix.costs[i] / kFullCost);
    columns[i % matrix.columns].push_back(1.0 * matrix.costs[i] / kFullCost);
  }
  const auto mean = [](const std::vector<std::vector<double>>& lines, double softness) {
    double sum = 0;
    for (const auto& line : lines) sum += soft_cost(line, softness);
    return sum / lines.size();
  };
  if (matcher.matching == contexts::Matching::kSoft) {
    return (mean(rows, matcher.softness) + mean(columns, matcher.softness)) / 2;
  }
  rows.resize(matcher.rows_used(matrix.rows));
  return mean(rows, 0);
}

class ContextBackend final : public contexts::Backend {
 public:
  std::vector<Histograms> histograms(const Bins& bins, std::span<const Cloud> clouds) override {
    std::vector<Histograms> result;
    for (const Cloud cloud : clouds) result.push_back(count(bins, viewpoints(bins, cloud, {})));
    return result;
  }

  std::vector<CostMatrix> cost_matrices(const Bins& bins, const contexts::Pairs& all) override {
    std::vector<CostMatrix> result;
    for (const auto& pair : all.pairs) result.push_back(cost_matrix(bins, all.clouds, pair));
    return result;
  }

  std::vector<contexts::Assignment> assign(std::span<const CostMatrix> matrices,
                                           std::int32_t outlier_cost) override {
    std::vector<contexts::Assignment> result;
    for (const CostMatrix& matrix : matrices) result.push_back(hungarian(matrix, outlier_cost));
    return result;
  }

  std::vector<float> distances(const contexts::Matcher& matcher,
                               const contexts::Pairs& all) override {
    std::vector<float> result;
    for (const auto& pair : all.pairs) {
      result.push_back(distance(matcher, cost_matrix(matcher.bins, all.clouds, pair)));
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<contexts::Backend> make_context_backend() {
  return std::make_unique<ContextBackend>();
}

}  // namespace shapedex::kernels::reference
