#include "shapedex/match.h"

#include <tbb/parallel_invoke.h>

#include <Eigen/Dense>

#include "host/align/align.h"
#include "host/descriptor/context_settings.h"
#include "host/runtime/call.h"
#include "kernels/math/contexts.h"

namespace shapedex {
namespace {

namespace contexts = kernels::contexts;
using align::Matrix;
using align::Similarity;
using align::Vector;

// Enough for one small part to tell a model from its mirror image.
constexpr std::size_t kCheckedPoints = std::size_t{1} << 16;

// Checks those of the first mesh too.
ShapeContexts settings_of_b(const MatchRequest& request) {
  ShapeContexts b = request.contexts;
  b.samples = request.samples_b.value_or(b.samples);
  b.seed = request.seed_b.value_or(b.seed);
  for (const ShapeContexts& settings : {request.contexts, b}) {
    if (const auto limit = broken_limit(settings)) throw UsageError(*limit);
  }
  return b;
}

struct Link {
  unsigned row, column;
  double weight;
};

std::vector<Link> links_of(contexts::Backend& backend, const contexts::Matcher& matcher,
                           const contexts::CostMatrix& matrix) {
  std::vector<Link> links;
  if (matcher.matching == contexts::Matching::kHard) {
    const auto columns = backend.assign({&matrix, 1}, matcher.outlier_cost).front().columns;
    for (unsigned row = 0; row < matrix.rows; ++row) {
      if (columns[row] == contexts::Assignment::kDummy) continue;
      links.push_back({row, static_cast<unsigned>(columns[row]), 1});
    }
    return links;
  }
  const float softness = matcher.matching == contexts::Matching::kSoft ? matcher.softness : 0;
  for (unsigned row = 0; row < matcher.rows_used(matrix.rows); ++row) {
    const kernels::math::CostLine line{&matrix.costs[row * matrix.columns], matrix.columns, 1};
    const auto weight = kernels::math::SoftWeights::of(line, softness);
    double sum = 0;
    for (unsigned column = 0; column < line.count; ++column) sum += weight(line[column]);
    for (unsigned column = 0; column < line.count; ++column) {
      if (weight(line[column]) > 0) links.push_back({row, column, weight(line[column]) / sum});
    }
  }
  return links;
}

std::array<double, 3> in_file(const PreparedMesh& mesh, const kernels::Point& p) {
  const auto [x, y, z] = mesh.origin;
  return {x + mesh.unit * p.x, y + mesh.unit * p.y, z + mesh.unit * p.z};
}

struct Matched {
  double cost;
  std::vector<Correspondence> correspondences;
};

// In a frame of the caller's, given as rows. The places stay in the mesh's own.
contexts::Model described_in(const Matrix& axes, const PreparedMesh& mesh,
                             contexts::Sampling sampling) {
  const std::vector<kernels::Point> vertices = align::rotated(mesh.vertices, axes);
  sampling.principal_axes = false;
  contexts::Model model = contexts::describe({vertices, mesh.faces}, sampling);
  model.places = align::rotated(std::move(model.places), axes.transpose());
  return model;
}

// Matches the samples of two meshes.
class SampleMatcher {
 public:
  SampleMatcher(const PreparedMesh& a, const PreparedMesh& b, const MatchRequest& request,
                contexts::Backend& backend)
      : a_(a),
        b_(b),
        request_(request),
        backend_(backend),
        sampling_b_(sampling_of(settings_of_b(request))),
        sampling_a_(sampling_of(request.contexts)) {}

  /// Each mesh in its own frame, as in an index.
  [[nodiscard]] Matched as_posed() const {
    return matched(contexts::describe(a_.view(), sampling_a_),
                   contexts::describe(b_.view(), sampling_b_),
                   pairing_rules_of(request_.contexts, true, request_.distinguish_mirrors));
  }

  /// Both in the first one's frame, once `rotation` has turned the second.
  [[nodiscard]] Matched under(const Matrix& rotation, const Matrix& principal_axes) const {
    const Matrix axes = sampling_a_.principal_axes ? principal_axes : Matrix::Identity();
    return matched(described_in(axes, a_, sampling_a_),
                   described_in(axes * rotation, b_, sampling_b_),
                   pairing_rules_of(request_.contexts, false, false));
  }

 private:
  [[nodiscard]] Matched matched(const contexts::Model& rows, const contexts::Model& columns,
                                const contexts::PairingRules& rules) const {
    const std::array<contexts::Cloud, 2> clouds{rows.samples, columns.samples};
    const contexts::Pair pair = contexts::Pairing(rules, {&rows.outline, clouds[0], 0})
                                    .with({&columns.outline, clouds[1], 1});
    const contexts::Pairs pairs{clouds, {&pair, 1}};
    const contexts::Matcher matcher = matcher_of(request_.contexts);
    Matched result{backend_.distances(matcher, pairs).front(), {}};
    const contexts::CostMatrix matrix = backend_.cost_matrices(matcher.bins, pairs).front();
    for (const auto [row, column, weight] : links_of(backend_, matcher, matrix)) {
      const double cost = 1.0 * matrix.costs[row * matrix.columns + column] / contexts::kFullCost;
      result.correspondences.push_back(
          {in_file(a_, rows.places[row]), in_file(b_, columns.places[column]), cost, weight});
    }
    return result;
  }

  const PreparedMesh& a_;
  const PreparedMesh& b_;
  const MatchRequest& request_;
  contexts::Backend& backend_;
  contexts::Sampling sampling_b_, sampling_a_;
};

// The best rotation of each hand (Kabsch 1976). The surfaces know their centres and radii far
// better than a hundred correspondences do.
std::vector<Similarity> starts_from(std::span<const Correspondence> pairs, const align::Surface& a,
                                    const align::Surface& b) {
  if (pairs.empty()) return {};
  Matrix covariance = Matrix::Zero();
  for (const Correspondence& pair : pairs) {
    covariance += pair.weight * (Vector(pair.a.data()) - a.centre()) *
                  (Vector(pair.b.data()) - b.centre()).transpose();
  }
  const Eigen::JacobiSVD<Matrix> svd(covariance, Eigen::ComputeFullU | Eigen::ComputeFullV);
  std::vector<Similarity> starts;
  for (const double sign : {1, -1}) {
    const Matrix turn = svd.matrixU() * Vector(1, 1, sign).asDiagonal() * svd.matrixV().transpose();
    starts.push_back(
        Similarity::taking(b.centre(), a.centre(), turn, a.rms_radius() / b.rms_radius()));
  }
  return starts;
}

// Solves for the least correction to the similarity, in radii about the first mesh's centre.
void fit_affine(const align::Surface& a, const Similarity& similarity, Match& result) {
  const double radius = a.rms_radius();
  const auto place_and_gap = [&](const Correspondence& pair) {
    const Vector moved = similarity(Vector(pair.b.data()));
    return std::pair<Eigen::Vector4d, Vector>(((moved - a.centre()) / radius).homogeneous(),
                                              Vector(pair.a.data()) - moved);
  };
  Eigen::Matrix4d normal = Eigen::Matrix4d::Zero();
  Eigen::Matrix<double, 4, 3> right = Eigen::Matrix<double, 4, 3>::Zero();
  for (const Correspondence& pair : result.correspondences) {
    const auto [place, gap] = place_and_gap(pair);
    normal += pair.weight * place * place.transpose();
    right += pair.weight * place * gap.transpose();
  }
  Eigen::JacobiSVD<Eigen::Matrix4d> svd(normal, Eigen::ComputeFullU | Eigen::ComputeFullV);
  svd.setThreshold(1e-9);  // Thinner than this, squared, a mesh is flat but for rounding.
  const Eigen::Matrix<double, 3, 4> correction = svd.solve(right).transpose();

  double squares = 0;
  for (const Correspondence& pair : result.correspondences) {
    const auto [place, gap] = place_and_gap(pair);
    squares += pair.weight * (gap - correction * place).squaredNorm();
  }
  result.affine_residual = squares > 0 ? std::sqrt(squares / normal(3, 3)) : 0;
  const auto in_radii =
      Similarity::taking(a.centre(), Vector::Zero(), Matrix::Identity(), 1 / radius);
  Eigen::Matrix4d affine = similarity.matrix();
  affine.topRows<3>() += correction * in_radii.matrix() * similarity.matrix();
  result.affine = align::rows_of(affine);
}

void require_triangles(const Mesh& a, const Mesh& b) {
  if (!a.prepared().is_cloud() && !b.prepared().is_cloud()) return;
  throw UsageError(
      "shape contexts need triangles; a point cloud takes a partial match, with the model first");
}

}  // namespace

double match_cost(const Mesh& a, const Mesh& b, const MatchRequest& request,
                  const Options& options) {
  require_triangles(a, b);
  return run_call(options, [&](Call& call) {
    return SampleMatcher(a.prepared(), b.prepared(), request, call.backend(0).contexts())
        .as_posed()
        .cost;
  });
}

Match match(const Mesh& a, const Mesh& b, const MatchRequest& request, const Options& options) {
  require_triangles(a, b);
  return run_call(options, [&](Call& call) {
    const SampleMatcher matcher(a.prepared(), b.prepared(), request, call.backend(0).contexts());
    const Matched posed = matcher.as_posed();
    std::optional<align::Surface> target, source;
    tbb::parallel_invoke([&] { target.emplace(a.prepared()); },
                         [&] { source.emplace(b.prepared()); });
    const std::vector<Similarity> starts = starts_from(posed.correspondences, *target, *source);
    const align::Request search{
        .may_mirror = !request.distinguish_mirrors, .starts = starts, .checked = kCheckedPoints};
    const align::Alignment fit = align::align(*target, *source, search).value();
    Matched laid = matcher.under(fit.transform.rotation, target->axes());

    Match result{};
    result.cost = posed.cost;
    result.correspondences = std::move(laid.correspondences);
    result.aligned_cost = laid.cost;
    result.transform = fit.transform.rows();
    result.scale = fit.transform.scale;
    result.mirrored = fit.transform.mirrors();
    result.residual = fit.rms;
    result.largest_residual = fit.largest;
    fit_affine(*target, fit.transform, result);
    return result;
  });
}

}  // namespace shapedex
