// Around a cluster's centre c, with a = s - c and b = t - c,
//
//   exp(-|t - s|^2) = exp(-|a|^2) exp(-|b|^2) * sum over multi-indices m of (2^|m| / m!) a^m b^m.
//
// Keeping the degrees below p is wrong by at most (2 |a| |b|)^p / p! * exp(-(|a| - |b|)^2), and
// passing over a cluster that lies more than sqrt(ln(1 / epsilon)) from t by at most epsilon.
#include "kernels/reference/ifgt.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace shapedex::kernels::reference {
namespace {

// Gonzalez's farthest-point clustering, whose radius is within twice the best for its count.
class KCentres {
 public:
  explicit KCentres(const PointSet& points)
      : points_(&points),
        cluster_of_(points.size()),
        squared_gaps_(points.size(), std::numeric_limits<double>::infinity()) {}

  // Stops early once every point is a centre.
  void grow_to(std::size_t count) {
    while (centres_.size() < count && squared_gaps_[farthest_] > 0) {
      const std::size_t centre = farthest_;
      double widest = -1;
      for (std::size_t i = 0; i < squared_gaps_.size(); ++i) {
        const double gap = squared_distance((*points_)[i], (*points_)[centre]);
        if (gap < squared_gaps_[i]) {
          squared_gaps_[i] = gap;
          cluster_of_[i] = centres_.size();
        }
        if (squared_gaps_[i] > widest) {
          widest = squared_gaps_[i];
          farthest_ = i;
        }
      }
      centres_.push_back(centre);
    }
  }

  struct Cluster {
    std::span<const double> centre;
    std::vector<std::size_t> members;
    double radius = 0;
  };

  [[nodiscard]] std::vector<Cluster> clusters() const {
    std::vector<Cluster> result;
    result.reserve(centres_.size());
    for (const std::size_t centre : centres_) result.push_back({(*points_)[centre], {}, 0});
    for (std::size_t i = 0; i < cluster_of_.size(); ++i) {
      Cluster& cluster = result[cluster_of_[i]];
      cluster.members.push_back(i);
      cluster.radius = std::max(cluster.radius, std::sqrt(squared_gaps_[i]));
    }
    return result;
  }

 private:
  const PointSet* points_;
  std::vector<std::size_t> centres_;
  std::vector<std::size_t> cluster_of_;
  std::vector<double> squared_gaps_;
  std::size_t farthest_ = 0;
};

using Cluster = KCentres::Cluster;

double reach(const Cluster& cluster, double epsilon) {
  return cluster.radius + std::sqrt(-std::log(epsilon));
}

// The least p whose bound is within epsilon for every source and target of the cluster. The bound
// grows with |a| and, for a given |a|, peaks at the |b| below.
int truncation_order(const Cluster& cluster, double epsilon) {
  const double a = cluster.radius;
  double log_factorial = 0;
  for (int p = 1;; ++p) {
    log_factorial += std::log(p);
    const double b = std::min((a + std::sqrt(a * a + 2 * p)) / 2, reach(cluster, epsilon));
    if (p * std::log(2 * a * b) - log_factorial - (a - b) * (a - b) <= std::log(epsilon)) return p;
  }
}

double term_count(int order, std::size_t dimensions) {
  double count = 1;
  for (int i = 1; i <= static_cast<int>(dimensions); ++i) count *= (order - 1.0 + i) / i;
  return count;
}

// Multiplications that a clustering would cost, with the share of targets in reach sampled.
double cost(const std::vector<Cluster>& clusters, const PointSet& targets, double epsilon) {
  constexpr std::size_t kTargetStep = 37;
  const auto distance_cost = static_cast<double>(targets.dimensions * targets.size());
  double total = 0;
  for (const Cluster& cluster : clusters) {
    auto expansions = static_cast<double>(cluster.members.size());
    for (std::size_t n = 0; n < targets.size(); n += kTargetStep) {
      const double gap = std::sqrt(squared_distance(targets[n], cluster.centre));
      if (gap <= reach(cluster, epsilon)) expansions += kTargetStep;
    }
    total += distance_cost +
             expansions * term_count(truncation_order(cluster, epsilon), targets.dimensions);
  }
  return total;
}

// More clusters need shorter series. Doubles their number until the clustering itself, which costs
// a pass over the sources per centre, outweighs the cheapest choice so far.
std::vector<Cluster> cheapest_clusters(const GaussProblem& problem, double epsilon) {
  KCentres centres(problem.sources);
  std::vector<Cluster> best;
  double best_cost = std::numeric_limits<double>::infinity();
  for (std::size_t count = 1; count < 2 * problem.sources.size(); count *= 2) {
    if (static_cast<double>(count * problem.sources.coordinates.size()) > best_cost) break;
    centres.grow_to(count);
    std::vector<Cluster> clusters = centres.clusters();
    if (const double estimate = cost(clusters, problem.targets, epsilon); estimate < best_cost) {
      best_cost = estimate;
      best = std::move(clusters);
    }
  }
  return best;
}

// Monomials by rising degree, each one an earlier monomial times one coordinate.
class Series {
 public:
  Series(int order, std::size_t dimensions) : dimensions_(dimensions), terms_{{0, 0, 0, 1}} {
    for (std::size_t first = 0, degree = 1; static_cast<int>(degree) < order; ++degree) {
      const std::size_t end = terms_.size();
      for (std::size_t parent = first; parent < end; ++parent) {
        const Term from = terms_[parent];
        for (std::size_t axis = from.axis; axis < dimensions; ++axis) {
          const int power = axis == from.axis ? from.power + 1 : 1;
          terms_.push_back({parent, axis, power, from.constant * 2 / power});
        }
      }
      first = end;
    }
  }

  // exp(-|x|^2) x^m for x = point - centre and every m of degree below `order`.
  void expand(std::span<const double> point, std::span<const double> centre, int order,
              std::vector<double>& values) const {
    values.resize(std::lround(term_count(order, dimensions_)));
    values[0] = std::exp(-squared_distance(point, centre));
    for (std::size_t i = 1; i < values.size(); ++i) {
      const Term& term = terms_[i];
      values[i] = values[term.parent] * (point[term.axis] - centre[term.axis]);
    }
  }

  // 2^|m| / m!
  [[nodiscard]] double constant(std::size_t term) const { return terms_[term].constant; }

 private:
  struct Term {
    std::size_t parent;
    std::size_t axis;  // The last axis with a power in this monomial.
    int power;         // That power.
    double constant;
  };
  std::size_t dimensions_;
  std::vector<Term> terms_;
};

}  // namespace

IfgtResult ifgt(const GaussProblem& problem, double epsilon) {
  const std::vector<Cluster> clusters = cheapest_clusters(problem, epsilon);
  IfgtResult result{GaussianSums(problem.targets.size()), clusters.size()};
  std::vector<int> orders;
  std::vector<double> squared_reaches;
  for (const Cluster& cluster : clusters) {
    orders.push_back(truncation_order(cluster, epsilon));
    squared_reaches.push_back(std::pow(reach(cluster, epsilon), 2));
    result.order = std::max(result.order, orders.back());
  }
  const Series series(result.order, problem.targets.dimensions);

  std::vector<std::vector<double>> coefficients(clusters.size());
  tbb::parallel_for(std::size_t{0}, clusters.size(), [&](std::size_t c) {
    std::vector<double> values;
    for (const std::size_t k : clusters[c].members) {
      series.expand(problem.sources[k], clusters[c].centre, orders[c], values);
      coefficients[c].resize(values.size());
      for (std::size_t m = 0; m < values.size(); ++m) {
        coefficients[c][m] += problem.weights[k] * series.constant(m) * values[m];
      }
    }
  });

  tbb::parallel_for(std::size_t{0}, result.sums.size(), [&](std::size_t n) {
    std::vector<double> values;
    double sum = 0;
    for (std::size_t c = 0; c < clusters.size(); ++c) {
      if (squared_distance(problem.targets[n], clusters[c].centre) > squared_reaches[c]) continue;
      series.expand(problem.targets[n], clusters[c].centre, orders[c], values);
      for (std::size_t m = 0; m < values.size(); ++m) sum += coefficients[c][m] * values[m];
    }
    result.sums[n] = sum;
  });
  return result;
}

}  // namespace shapedex::kernels::reference
