#include "host/align/hull.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numbers>

#include "host/align/face_tree.h"

namespace shapedex::align {
namespace {

// No direction is over 8 degrees from one of these lines, and the cosine of that is 0.99.
constexpr int kLines = 192;
using ByLine = Eigen::Array<float, kLines, 1>;

struct Lines {
  // Fibonacci's spiral on a hemisphere.
  Lines() {
    for (int i = 0; i < kLines; ++i) {
      const double z = (i + 0.5) / kLines;
      const double turn = 2 * std::numbers::pi * std::numbers::phi * i;
      const double x = std::sqrt(1 - z * z) * std::cos(turn);
      const double y = std::sqrt(1 - z * z) * std::sin(turn);
      directions.row(i) << x, y, z;
      squares.row(i) << x * x, y * y, z * z, 2 * x * y, 2 * x * z, 2 * y * z;
    }
    narrow = directions.cast<float>();
    linear_fit = (directions.transpose() * directions).llt().solve(directions.transpose());
    quadratic_fit = (squares.transpose() * squares).llt().solve(squares.transpose());
  }

  Eigen::MatrixXd directions{kLines, 3}, squares{kLines, 6};
  Eigen::MatrixXf narrow;
  Eigen::MatrixXd linear_fit, quadratic_fit;
};

// `directions` holds all x, then all y, then all z. Four vertices go to a pass, since it is bound
// by loads and stores.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
void extend_along(const float* __restrict directions, std::span<const kernels::Point> vertices,
                  float* __restrict low, float* __restrict high) {
  const std::size_t last = vertices.size() - 1;
  for (std::size_t first = 0; first <= last; first += 4) {
    std::array<kernels::Point, 4> four{};
    for (std::size_t k = 0; k < four.size(); ++k) four[k] = vertices[std::min(first + k, last)];
    for (int i = 0; i < kLines; ++i) {
      float least = low[i];
      float most = high[i];
      for (const kernels::Point& p : four) {
        const float along =
            directions[i] * p.x + directions[kLines + i] * p.y + directions[2 * kLines + i] * p.z;
        least = along < least ? along : least;
        most = along > most ? along : most;
      }
      low[i] = least;
      high[i] = most;
    }
  }
}

Vector farthest_from(const Vector& point, std::span<const kernels::Point> vertices) {
  Vector farthest = point;
  double most = 0;
  for (const kernels::Point& vertex : vertices) {
    const double squared = (vector_of(vertex) - point).squaredNorm();
    if (squared <= most) continue;
    most = squared;
    farthest = vector_of(vertex);
  }
  return farthest;
}

// From one end of the widest direction, each step to the farthest vertex can only lengthen it.
double diameter_along(const Vector& direction, std::span<const kernels::Point> vertices) {
  constexpr double kFarAway = 1e6;
  const Vector first = farthest_from(kFarAway * direction, vertices);
  const Vector second = farthest_from(first, vertices);
  return (farthest_from(second, vertices) - second).norm();
}

}  // namespace

Hull::Hull(const PreparedMesh& mesh) {
  static const Lines lines;
  ByLine high = ByLine::Constant(-std::numeric_limits<float>::infinity());
  ByLine low = -high;
  extend_along(lines.narrow.data(), mesh.vertices, low.data(), high.data());
  const Eigen::VectorXd across = (high - low).cast<double>();
  const Eigen::VectorXd middles = (high + low).cast<double>() / 2;
  const Vector inside = lines.linear_fit * middles;
  const Eigen::VectorXd q = lines.quadratic_fit * across;
  Eigen::SelfAdjointEigenSolver<Matrix> form;
  form.computeDirect(Matrix{{q[0], q[3], q[4]}, {q[3], q[1], q[5]}, {q[4], q[5], q[2]}});
  Eigen::Index widest = 0;
  across.maxCoeff(&widest);

  const double unit = mesh.unit;
  centre = Vector(mesh.origin.data()) + unit * inside;
  axes = form.eigenvectors().rowwise().reverse().transpose();
  widths = unit * form.eigenvalues().reverse();
  mean_width = widths.mean();
  angularity = unit * (across - lines.squares * q).norm() / std::sqrt(kLines);
  asymmetry = unit * (middles - lines.directions * inside).norm() / std::sqrt(kLines);
  diameter = unit * diameter_along(lines.directions.row(widest), mesh.vertices);
  nearest = unit * FaceTree::distance_by_scan(mesh.view(), vec3_of(inside));
  farthest = unit * (farthest_from(inside, mesh.vertices) - inside).norm();
}

}  // namespace shapedex::align
