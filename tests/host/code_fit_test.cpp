// Fitting the basis of a compact code, and its packed form.
#include <gmock/gmock.h>
#include <tbb/parallel_for.h>

#include <Eigen/Eigenvalues>
#include <random>

#include "kernels/code/fit.h"

namespace shapedex::kernels::code {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Densities = std::vector<std::vector<double>>;

// 208 bins in two poses, on and off the mirror planes, which hold all ten irreducible actions.
Symmetry posed_symmetry() {
  const Grid grid(
      {Axis::position(kPX, 2, 1, {1, 1, 1}), Axis::direction(kNhatX, cube_directions(), {1, 1, 1})},
      Origin::kVisible);
  return grid_symmetry(grid, kTransformCount);
}

std::vector<Symmetry> both_symmetries() { return {posed_symmetry(), Symmetry::identity(37)}; }

// Mixtures of a few patterns, of falling strength, and of any total.
Densities mixed_densities(const Symmetry& symmetry, std::size_t count) {
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
  const MatrixXd patterns = MatrixXd::NullaryExpr(symmetry.bins, 8, uniform) *
                            VectorXd::LinSpaced(8, 2, 0.3).asDiagonal();
  Densities densities(count);
  for (std::vector<double>& density : densities) {
    for (std::size_t pose = 0; pose < symmetry.poses; ++pose) {
      const VectorXd shares = VectorXd::NullaryExpr(8, uniform);
      const VectorXd logarithms = patterns * shares;
      for (const double logarithm : logarithms) density.push_back(std::exp(logarithm));
    }
  }
  return densities;
}

PackedBasis fitted(const Symmetry& symmetry, const Densities& densities, std::size_t values) {
  Fitter fitter(symmetry);
  for (const std::vector<double>& density : densities) fitter.add(density);
  return fitter.fit(values);
}

VectorXd unit_roots(std::span<const double> density) {
  return VectorXd::Map(density.data(), density.size()).cwiseSqrt().normalized();
}

VectorXd transformed(const Symmetry& symmetry, std::size_t transform, const VectorXd& bins) {
  VectorXd result(bins.size());
  for (std::size_t bin = 0; bin < symmetry.bins; ++bin)
    result[symmetry.permutation(transform)[bin]] = bins[bin];
  return result;
}

// A row for each value of one pose.
MatrixXd dense_matrix(const Symmetry& symmetry, const Basis& basis) {
  const std::size_t axes = basis.axes.size() / symmetry.bins;
  MatrixXd matrix(basis.sizes.invariants > 0 ? axes : 3 * axes, symmetry.bins);
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    for (std::size_t bin = 0; bin < symmetry.bins; ++bin) {
      const std::size_t moved = symmetry.permutation(cycle(row / axes))[bin];
      matrix(row, bin) = basis.axes[row % axes * symmetry.bins + moved];
    }
  }
  return matrix;
}

VectorXd mean_of(const Basis& basis) {
  return Eigen::VectorXf::Map(basis.mean.data(), basis.mean.size()).cast<double>();
}

// A column for each model, pose and transform, and for the empty density that every fit counts.
MatrixXd all_samples(const Symmetry& symmetry, const Densities& densities) {
  MatrixXd samples = MatrixXd::Zero(
      symmetry.bins, (densities.size() * symmetry.poses + 1) * symmetry.transforms());
  Eigen::Index column = 0;
  for (const std::span<const double> density : densities) {
    for (std::size_t pose = 0; pose < symmetry.poses; ++pose) {
      const VectorXd roots = unit_roots(density.subspan(pose * symmetry.bins, symmetry.bins));
      for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform)
        samples.col(column++) = transformed(symmetry, transform, roots);
    }
  }
  return samples;
}

TEST(CodeFit, AWholeBasisWhitensTheDenseCovarianceInPart) {
  for (const Symmetry& symmetry : both_symmetries()) {
    const Densities densities = mixed_densities(symmetry, 4000 / symmetry.transforms());
    const Basis basis = unpack(symmetry, fitted(symmetry, densities, 9999));
    MatrixXd samples = all_samples(symmetry, densities);
    const VectorXd mean = samples.rowwise().mean();
    EXPECT_LT((mean_of(basis) - mean).norm(), 1e-4);
    samples.colwise() -= mean_of(basis);
    const MatrixXd matrix = dense_matrix(symmetry, basis);

    // Every principal axis is kept once, apart from the others, and scaled by a power of its
    // variance.
    const Eigen::SelfAdjointEigenSolver<MatrixXd> dense(samples * samples.transpose() /
                                                        samples.cols());
    const MatrixXd images = matrix * dense.eigenvectors();
    const VectorXd gains = (dense.eigenvalues().array() + kNoiseVariance).pow(-kWhitening);
    const MatrixXd scaled = images * gains.cwiseInverse().asDiagonal();
    const MatrixXd gram = scaled.transpose() * scaled;
    EXPECT_LT((gram / gram.diagonal().mean() - MatrixXd::Identity(gram.rows(), gram.cols()))
                  .cwiseAbs()
                  .maxCoeff(),
              0.05);
    EXPECT_NEAR((matrix * samples).squaredNorm() / samples.cols(), 1, 0.1);
  }
}

TEST(CodeFit, AShortBasisKeepsNearlyAsMuchVarianceAsAnyCould) {
  constexpr std::size_t kValues = 27;
  for (const Symmetry& symmetry : both_symmetries()) {
    const Densities densities = mixed_densities(symmetry, 60);
    const Basis basis = unpack(symmetry, fitted(symmetry, densities, kValues));
    const MatrixXd matrix = dense_matrix(symmetry, basis);
    ASSERT_EQ(matrix.rows(), kValues);
    const MatrixXd samples = all_samples(symmetry, densities).colwise() - mean_of(basis);
    const MatrixXd scatter = samples * samples.transpose();
    const double kept =
        (matrix * matrix.transpose()).ldlt().solve(matrix * scatter * matrix.transpose()).trace();
    const double most = scatter.selfadjointView<Eigen::Lower>().eigenvalues().tail(kValues).sum();
    EXPECT_GT(kept, 0.9 * most);
  }
}

TEST(CodeFit, TransformsMoveAndNegateTheValues) {
  const Symmetry symmetry = posed_symmetry();
  const Densities densities = mixed_densities(symmetry, 20);
  const Projection projection(symmetry, unpack(symmetry, fitted(symmetry, densities, 9999)));
  const Basis& basis = projection.basis();
  EXPECT_THAT(basis.sizes.triples, ::testing::Each(::testing::Gt(0)));
  EXPECT_EQ(basis.sizes.poses, 2);
  const MatrixXd matrix = dense_matrix(symmetry, basis);
  const VectorXd roots = unit_roots(std::span(densities[0]).first(symmetry.bins));
  const VectorXd code = matrix * (roots - mean_of(basis));
  for (std::size_t transform = 0; transform < kTransformCount; ++transform) {
    const VectorXd turned = matrix * (transformed(symmetry, transform, roots) - mean_of(basis));
    const std::vector<Move> moves = basis.sizes.moves(transforms()[transform]);
    for (Eigen::Index i = 0; i < code.size(); ++i)
      ASSERT_NEAR(turned[i], moves[i].sign * code[moves[i].from], 1e-6) << transform << " " << i;
  }
}

TEST(CodeFit, NeitherOrderNorThreadsChangeAByte) {
  for (const Symmetry& symmetry : both_symmetries()) {
    const Densities densities = mixed_densities(symmetry, 200);
    Fitter fitter(symmetry);
    tbb::parallel_for(std::size_t{0}, densities.size(),
                      [&](std::size_t i) { fitter.add(densities[densities.size() - 1 - i]); });
    EXPECT_EQ(fitter.fit(30), fitted(symmetry, densities, 30));
  }
}

TEST(CodeFit, EmptyAndBrokenDensitiesAreLeftOut) {
  for (const Symmetry& symmetry : both_symmetries()) {
    Densities densities = mixed_densities(symmetry, 5);
    const PackedBasis clean = fitted(symmetry, densities, 30);
    for (const double value : {0.0, 1e-30, double{NAN}, double{INFINITY}})
      densities.emplace_back(densities[0].size(), value);
    EXPECT_EQ(fitted(symmetry, densities, 30), clean);
  }
}

TEST(CodeFit, CopiesOfOneModelOrNoneStillGiveAFullBasis) {
  for (const Symmetry& symmetry : both_symmetries()) {
    const Densities two = mixed_densities(symmetry, 2);
    for (const std::size_t copies : {0, 1, 500}) {
      const Basis basis = unpack(symmetry, fitted(symmetry, Densities(copies, two[0]), 27));
      const MatrixXd matrix = dense_matrix(symmetry, basis);
      ASSERT_EQ(matrix.rows(), 27);
      const VectorXd gains =
          (matrix * matrix.transpose()).selfadjointView<Eigen::Lower>().eigenvalues().cwiseSqrt();
      EXPECT_GT(gains.minCoeff(), gains.maxCoeff() / 30) << copies;
    }
  }
}

TEST(CodeFit, SizesFollowTheRequestAndTheGrid) {
  const auto sizes_for = [](const Symmetry& symmetry, std::size_t values) {
    return unpack(symmetry, fitted(symmetry, mixed_densities(symmetry, 9), values)).sizes;
  };
  const Sizes twelve = sizes_for(posed_symmetry(), 38);
  EXPECT_EQ(twelve.all_triples(), 12);
  EXPECT_EQ(twelve.triples[0] + twelve.triples[2] + twelve.triples[4] + twelve.triples[6], 4);
  EXPECT_EQ(sizes_for(posed_symmetry(), 0).all_triples(), 1);
  EXPECT_EQ(sizes_for(Symmetry::identity(5), 99).invariants, 5);
  EXPECT_EQ(sizes_for(Symmetry::identity(1), 1).invariants, 1);
  EXPECT_THROW(Fitter(Symmetry::identity(kMaxInvariantBins + 1)), std::invalid_argument);
}

TEST(PackedBases, DamageIsRefusedOrLeavesAValidBasis) {
  std::mt19937 random(1);
  for (const Symmetry& symmetry : both_symmetries()) {
    const PackedBasis whole = fitted(symmetry, mixed_densities(symmetry, 9), 12);
    const auto is_taken = [&](std::span<const std::uint8_t> bytes) {
      Basis basis;
      try {
        basis = unpack(symmetry, bytes);
      } catch (const std::invalid_argument&) {
        return false;
      }
      EXPECT_TRUE(dense_matrix(symmetry, basis).allFinite() && mean_of(basis).allFinite());
      EXPECT_NO_THROW(Projection(symmetry, basis));
      return true;
    };
    std::size_t taken = 0;
    for (std::size_t size = 0; size <= whole.size(); ++size)
      taken += is_taken(std::span(whole).first(size)) ? 1 : 0;
    EXPECT_EQ(taken, symmetry.transforms() > 1 ? 4 : 12) << "one for each whole axis";

    std::size_t refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
      PackedBasis damaged = whole;
      const std::size_t at = random() % whole.size();
      damaged[at] = static_cast<std::uint8_t>(random());
      refused += is_taken(damaged) ? 0 : 1;
    }
    EXPECT_GT(refused, 0);
    EXPECT_THROW(unpack(Symmetry::identity(36), whole), std::invalid_argument);
  }
}

TEST(PackedBases, LengthsFollowTheWeightsUpToTheLimits) {
  std::vector<Basis> channels(12);
  channels[0].sizes.triples[1] = 60;
  channels[1].sizes.triples[0] = 36;
  for (std::size_t c = 2; c < channels.size(); ++c) channels[c].sizes.invariants = 40;

  const float scale = set_lengths(std::span(channels).first(3), std::array{0.4, 0.3, 0.1});
  const double turning = std::hypot(channels[0].length, channels[1].length);
  EXPECT_LE(turning + rounding_allowance(288), kMaxTurningLength);
  EXPECT_GT(turning + rounding_allowance(288), kMaxTurningLength - 1);
  EXPECT_FLOAT_EQ(channels[0].length, 2 * channels[2].length);
  EXPECT_NEAR(std::pow(scale * std::hypot(channels[2].length, channels[2].length), 2), 0.1, 1e-6);

  set_lengths(std::span(channels).subspan(2), std::vector<double>(10, 7));
  const double whole = channels[2].length * std::sqrt(10.0) + rounding_allowance(400);
  EXPECT_LE(whole, kMaxLength);
  EXPECT_GT(whole, kMaxLength - 1);
}

}  // namespace
}  // namespace shapedex::kernels::code
