#include "kernels/code/fit.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>

#include "kernels/fixed_point.h"

namespace shapedex::kernels::code {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Bins = std::vector<double>;
using Totals = Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic>;

// As a share of the collection's typical length. Nearer to the mean, a direction is mostly noise.
constexpr float kLeastLength = 0.3F;
// Steps in a length of 1. Products have 28 bits, which leaves room for billions of models.
constexpr double kFixedPoint = 1 << 14;

// A principal axis of length 1, in the folded coordinates of its kind.
struct Component {
  std::size_t kind;
  double variance;
  VectorXd axis;

  [[nodiscard]] double gain() const { return std::pow(variance, -kWhitening); }
};

// What gives one invariant value or one triple.
struct Candidate {
  std::size_t kind;
  double variance = 0;  // Over all its values, before whitening.
  double whitened_variance = 0;
  VectorXd axis;

  // The component spans so many dimensions, which `values` values hold.
  void include(const Component& part, double dimensions, double values) {
    const VectorXd share = part.axis * (part.gain() * std::sqrt(dimensions / values));
    axis = axis.size() == 0 ? share : axis + share;
    variance += dimensions * part.variance;
    whitened_variance += dimensions * part.variance * part.gain() * part.gain();
  }
};

template <class Item>
void sort_by_variance(std::vector<Item>& items) {
  std::ranges::stable_sort(items, std::greater(), &Item::variance);
}

std::size_t cycles_of(const Symmetry& symmetry) { return symmetry.transforms() > 1 ? 3 : 1; }

Bins cycled(const Symmetry& symmetry, std::size_t i, const Bins& bins) {
  Bins result(bins.size());
  const auto moved = symmetry.permutation(cycle(i));
  for (std::size_t bin = 0; bin < bins.size(); ++bin) result[moved[bin]] = bins[bin];
  return result;
}

class Spectrum {
 public:
  /// `covariances` is by kind, in folded coordinates.
  Spectrum(const Symmetry& symmetry, const Folding& folding, std::vector<MatrixXd> covariances)
      : symmetry_(&symmetry), folding_(&folding), covariances_(std::move(covariances)) {}

  [[nodiscard]] std::vector<Candidate> invariants(std::size_t most) const {
    std::vector<Candidate> found = candidates(components(0, covariances_[0]), 1);
    found.resize(std::min(most, found.size()));
    return found;
  }

  // A third are of even kinds, which is about what variance alone would choose, and lets the GPU's
  // steps of 32 come out whole.
  [[nodiscard]] std::vector<Candidate> triples(std::size_t most) const {
    std::vector<Candidate> even;
    std::vector<Candidate> odd;
    const auto append = [](std::vector<Candidate>& to, const std::vector<Candidate>& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    for (const std::size_t kind : {std::size_t{0}, std::size_t{kAllFlips}}) {
      append(even, even_triples(kind));
      for (const std::size_t other : {kind | kOwnFlip, kind | kOwnFlip | kOrder})
        append(odd, candidates(within(other, cycle_sum(other, other, {1, 0, 0})), 3));
    }
    sort_by_variance(even);
    sort_by_variance(odd);
    const std::size_t evens = std::min(even.size(), (most + 2) / 3);
    odd.resize(std::min(odd.size(), most - evens));
    even.resize(std::min(even.size(), most - odd.size()));
    append(even, odd);
    return even;
  }

 private:
  // The matrix that takes an axis of one kind to a weighted sum of its three cycles, as another.
  [[nodiscard]] MatrixXd cycle_sum(std::size_t from, std::size_t to,
                                   const std::array<double, 3>& weights) const {
    const std::size_t size = folding_->orbits();
    MatrixXd map = MatrixXd::Zero(size, size);
    for (std::size_t orbit = 0; orbit < size; ++orbit) {
      std::vector<double> unit(size);
      unit[orbit] = 1;
      const Bins bins = folding_->unfold(from, unit);
      for (std::size_t i = 0; i < 3; ++i) {
        const std::vector<double> image = folding_->fold(to, cycled(*symmetry_, i, bins));
        map.col(orbit) += weights[i] * VectorXd::Map(image.data(), size);
      }
    }
    return map;
  }

  // The noise in the covariance sets every axis apart from the directions that a projector removed.
  static std::vector<Component> components(std::size_t kind, const MatrixXd& covariance) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(covariance);
    std::vector<Component> found;
    for (Eigen::Index i = covariance.rows() - 1; i >= 0; --i) {
      if (solver.eigenvalues()[i] > kNoiseVariance / 2)
        found.push_back({kind, solver.eigenvalues()[i], solver.eigenvectors().col(i)});
    }
    return found;
  }

  [[nodiscard]] std::vector<Component> within(std::size_t kind, const MatrixXd& projector) const {
    return components(kind, projector * covariances_[kind] * projector);
  }

  static std::vector<Candidate> candidates(const std::vector<Component>& parts, double dimensions) {
    std::vector<Candidate> found(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      found[i].kind = parts[i].kind;
      found[i].include(parts[i], dimensions, dimensions);
    }
    return found;
  }

  // An even triple holds an action on a line in the sum of its values, and one on a plane in their
  // differences. A plane can be written in this kind or with kOrder, so it follows its line.
  [[nodiscard]] std::vector<Candidate> even_triples(std::size_t kind) const {
    constexpr double kThird = 1.0 / 3;
    const std::size_t twisted = kind | kOrder;
    std::vector<Component> lines;
    for (const std::size_t k : {kind, twisted}) {
      std::ranges::move(within(k, cycle_sum(k, k, {kThird, kThird, kThird})),
                        std::back_inserter(lines));
    }
    sort_by_variance(lines);
    std::vector<Component> planes =
        within(kind, cycle_sum(kind, kind, {2 * kThird, -kThird, -kThird}));
    const MatrixXd quarter_turn = cycle_sum(kind, twisted, {0, 1, -1}) / std::sqrt(3.0);

    std::vector<Candidate> found(std::max(lines.size(), planes.size()));
    for (std::size_t i = 0; i < found.size(); ++i) {
      found[i].kind = i < lines.size() ? lines[i].kind : kind;
      if (i < lines.size()) found[i].include(lines[i], 1, 3);
      if (i >= planes.size()) continue;
      if (found[i].kind == twisted) planes[i].axis = quarter_turn * planes[i].axis;
      found[i].include(planes[i], 2, 3);
    }
    return found;
  }

  const Symmetry* symmetry_;
  const Folding* folding_;
  std::vector<MatrixXd> covariances_;
};

}  // namespace

Fitter::Fitter(Symmetry symmetry) : symmetry_(std::move(symmetry)), folding_(symmetry_) {
  if (folding_.kinds() == 1 && symmetry_.bins > kMaxInvariantBins) {
    throw std::invalid_argument("a projected channel without directions or positions has at most " +
                                std::to_string(kMaxInvariantBins) + " bins");
  }
  totals_.resize(folding_.orbits());
  products_.resize(folding_.kinds() * folding_.orbits() * folding_.orbits());
}

std::size_t Fitter::bytes(const Symmetry& symmetry) {
  // For each kind the totals, the covariance, and its axes twice; and the solver's own matrices.
  const Folding folding(symmetry);
  return (4 * folding.kinds() + 4) * folding.orbits() * folding.orbits() * sizeof(double);
}

void Fitter::add(std::span<const double> sums) {
  const std::size_t size = folding_.orbits();
  const std::size_t cycles = cycles_of(symmetry_);
  for (std::size_t pose = 0; pose < symmetry_.poses; ++pose) {
    const auto density = sums.subspan(pose * symmetry_.bins, symmetry_.bins);
    const double mass = std::accumulate(density.begin(), density.end(), 0.0);
    if (!std::isfinite(mass) || mass < kLeastMass) continue;
    Bins roots;
    for (const double sum : density) roots.push_back(std::sqrt(std::clamp(sum / mass, 0.0, 1.0)));

    Totals folded(size, folding_.kinds() * cycles);
    for (std::size_t i = 0; i < cycles; ++i) {
      const Bins turned = cycled(symmetry_, i, roots);
      for (std::size_t kind = 0; kind < folding_.kinds(); ++kind) {
        std::ranges::transform(folding_.fold(kind, turned), &folded(0, kind * cycles + i),
                               [](double value) { return std::llrint(value * kFixedPoint); });
      }
    }

    const std::lock_guard lock(mutex_);
    ++count_;
    Totals::Map(totals_.data(), size, 1) += folded.leftCols(cycles).rowwise().sum();
    for (Eigen::Index column = 0; column < folded.cols(); ++column) {
      auto products = Totals::Map(&products_[column / cycles * size * size], size, size);
      products.selfadjointView<Eigen::Lower>().rankUpdate(folded.col(column));
    }
  }
}

PackedBasis Fitter::fit(std::size_t values) const {
  const std::lock_guard lock(mutex_);
  const std::size_t size = folding_.orbits();
  // One empty density counts too. It keeps the mean away from a lone model, whose code would be 0.
  const auto count = static_cast<double>((count_ + 1) * cycles_of(symmetry_));
  const VectorXd mean = Totals::Map(totals_.data(), size, 1).cast<double>() / (count * kFixedPoint);
  std::vector<MatrixXd> covariances;
  for (std::size_t kind = 0; kind < folding_.kinds(); ++kind) {
    const MatrixXd lower = Totals::Map(&products_[kind * size * size], size, size).cast<double>() /
                           (count * kFixedPoint * kFixedPoint);
    covariances.emplace_back(lower.selfadjointView<Eigen::Lower>());
    covariances.back().diagonal().array() += kNoiseVariance;
  }
  covariances[0] -= mean * mean.transpose();

  const Spectrum spectrum(symmetry_, folding_, std::move(covariances));
  const std::vector<Candidate> chosen =
      folding_.kinds() == 1
          ? spectrum.invariants(std::clamp<std::size_t>(values, 1, kMaxInvariants))
          : spectrum.triples(std::clamp<std::size_t>(values / 3, 1, kMaxTriples));

  double squared_length = 0;
  for (const Candidate& candidate : chosen) squared_length += candidate.whitened_variance;
  std::vector<FoldedAxis> axes;
  for (const Candidate& candidate : chosen) {
    const VectorXd weights = candidate.axis / std::sqrt(squared_length);
    axes.push_back({candidate.kind, {weights.begin(), weights.end()}});
  }
  return pack({mean.data(), size}, std::move(axes), kLeastLength);
}

}  // namespace shapedex::kernels::code
