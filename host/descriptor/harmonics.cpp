#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

#include "host/descriptor/histogram_key.h"

namespace shapedex {
namespace {

using Points = Eigen::Matrix3Xd;

// Higher degrees lengthen the key and find hardly any more neighbours.
constexpr int kMostDegrees = 7;
constexpr int kMostMomentDegree = 4;

Points points_of(const kernels::Axis& axis) {
  return Eigen::Matrix3Xf::Map(axis.targets[0].data(), 3,
                               static_cast<Eigen::Index>(axis.targets.size()))
      .cast<double>();
}

// [point][order]: real solid harmonics, orthonormal under the mean over the unit sphere.
Eigen::MatrixXd solid_harmonics(int degree, const Points& points) {
  static std::mutex mutex;  // std::sph_legendre writes the C library's global `signgam`.
  const std::lock_guard lock(mutex);
  Eigen::MatrixXd values(points.cols(), 2 * degree + 1);
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    const Eigen::Vector3d p = points.col(i);
    const double polar = std::atan2(p.head<2>().norm(), p.z());
    for (int order = -degree; order <= degree; ++order) {
      const double turn = order * std::atan2(p.y(), p.x());
      const double around =
          order == 0 ? 1 : std::numbers::sqrt2 * (order > 0 ? std::cos(turn) : std::sin(turn));
      values(i, degree + order) = std::sqrt(4 * std::numbers::pi) * std::pow(p.norm(), degree) *
                                  std::sph_legendre(degree, std::abs(order), polar) * around;
    }
  }
  return values;
}

// [point][function]
void add_set(Harmonics& harmonics, const Eigen::MatrixXd& functions) {
  harmonics.set_sizes.push_back(functions.cols());
  harmonics.analysis.insert(harmonics.analysis.end(), functions.data(),
                            functions.data() + functions.size());
}

// Adds `functions` times each of the scalars. Each set loses what it shares with the earlier ones,
// which would otherwise be counted again; a difference of two such sets is a set as well.
void add_family(Harmonics& harmonics, const Eigen::MatrixXd& functions,
                const std::vector<Eigen::VectorXd>& scalars) {
  std::vector<Eigen::MatrixXd> earlier;
  for (const Eigen::VectorXd& scalar : scalars) {
    Eigen::MatrixXd set = scalar.asDiagonal() * functions;
    const double whole = set.norm();
    for (const Eigen::MatrixXd& other : earlier) set -= other * other.cwiseProduct(set).sum();
    if (set.norm() <= 1e-4 * whole) continue;
    earlier.emplace_back(set.normalized());
    add_set(harmonics, std::sqrt(set.cols()) * earlier.back());
  }
}

}  // namespace

// By least squares, because the directions are not evenly spread.
Harmonics spherical_harmonics(const kernels::Axis& directions) {
  const Points points = points_of(directions);
  // With two directions to a harmonic, the fit is well conditioned.
  const int degrees = std::min(kMostDegrees, static_cast<int>(std::sqrt(points.cols() / 2)));
  Eigen::MatrixXd basis(points.cols(), degrees * degrees);
  for (int degree = 0; degree < degrees; ++degree)
    basis.middleCols(degree * degree, 2 * degree + 1) = solid_harmonics(degree, points);
  const Eigen::MatrixXd fit = (basis.transpose() * basis).ldlt().solve(basis.transpose());
  Harmonics harmonics{directions.targets.size(), {}, {}};
  for (int degree = 0; degree < degrees; ++degree) {
    add_set(harmonics,
            std::sqrt(points.cols()) * fit.middleRows(degree * degree, 2 * degree + 1).transpose());
  }
  return harmonics;
}

Harmonics harmonic_moments(const kernels::Axis& positions, const kernels::Axis* directions) {
  const Points places = points_of(positions);
  const Points normals = directions != nullptr ? points_of(*directions) : Points::Zero(3, 1);
  const Points p = places.replicate(normals.cols(), 1).reshaped(3, places.cols() * normals.cols());
  const Points n = normals.replicate(1, places.cols());
  const Eigen::ArrayXd square = p.colwise().squaredNorm();
  const Eigen::ArrayXd along = p.cwiseProduct(n).colwise().sum();
  // A grid of this side tells apart only the powers of a coordinate below it.
  const auto side = static_cast<int>(std::lround(std::cbrt(places.cols())));

  Harmonics harmonics{static_cast<std::size_t>(p.cols()), {}, {}};
  for (int of_p = 0; of_p < std::min(side, kMostMomentDegree + 1); ++of_p) {
    const Eigen::MatrixXd first = solid_harmonics(of_p, p);
    for (int of_n = 0; of_p + of_n <= kMostMomentDegree; ++of_n) {
      const Eigen::MatrixXd second = solid_harmonics(of_n, n);
      Eigen::MatrixXd products(p.cols(), first.cols() * second.cols());
      for (Eigen::Index i = 0; i < first.cols(); ++i)
        products.middleCols(i * second.cols(), second.cols()) = first.col(i).asDiagonal() * second;
      std::vector<Eigen::VectorXd> scalars;
      for (int k = 0; k <= 1; ++k) {
        for (int j = 0; of_p + of_n + 2 * (k + j) <= kMostMomentDegree && of_p + 2 * k + j < side;
             ++j)
          scalars.emplace_back(square.pow(k) * along.pow(j));
      }
      add_family(harmonics, products, scalars);
    }
  }
  return harmonics;
}

}  // namespace shapedex
