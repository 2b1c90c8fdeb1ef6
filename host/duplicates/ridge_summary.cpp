#include "host/duplicates/ridge_summary.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "host/align/allowance.h"
#include "host/align/edges.h"

namespace shapedex::duplicates {
namespace {

using align::Edge;
using align::kSharpAngle;
using align::Matrix;
using align::Vector;

// Sharp ridges keep their lengths in any tessellation, so they get the most places.
constexpr std::size_t kSharpLengths = 10;

void keep_longest(std::vector<float>& lengths, std::size_t most, float length, float error) {
  if (lengths.size() == most && length <= lengths.back()) return;
  const auto place = std::ranges::lower_bound(lengths, length + error, std::greater());
  if (place != lengths.end() && *place >= length - error) return;
  lengths.insert(place, length);
  if (lengths.size() > most) lengths.pop_back();
}

// About the centre of the area, in its radii. `bends` has the angle between chords at each vertex.
void measure_creases(const PreparedMesh& mesh, const align::Frame& frame,
                     std::span<const Edge> ridges, std::span<const float> bends,
                     RidgeSummary& summary) {
  const Vector centre = (frame.centre - Vector(mesh.origin.data())) / mesh.unit;
  const double scale = mesh.unit / frame.radius();
  const auto place = [&](std::uint32_t vertex) -> Vector {
    return scale * (align::vector_of(mesh.vertices[vertex]) - centre);
  };
  double length = 0, fourth = 0, error = 0;
  Vector first = Vector::Zero(), third = Vector::Zero();
  Matrix second = Matrix::Zero();
  for (const Edge& ridge : ridges) {
    if (ridge.angle < kSharpAngle) continue;
    // It fades in, since facets move an angle by some degrees.
    const double weight = scale * ridge.length * std::min(1.0F, 3 * (ridge.angle - kSharpAngle));
    // Gauss's rule of three points is exact here, however a ridge is divided.
    constexpr double kNode = 0.1127016654;
    for (const double share : {kNode, 0.5, 1 - kNode}) {
      const Vector p = share * place(ridge.from) + (1 - share) * place(ridge.to);
      const double part = weight * (share == 0.5 ? 8.0 / 18 : 5.0 / 18);
      first += part * p;
      second.noalias() += part * p * p.transpose();
      third += part * p.squaredNorm() * p;
      fourth += part * p.squaredNorm() * p.squaredNorm();
    }
    const float bend = std::min(bends[ridge.from], bends[ridge.to]);
    length += weight;
    error += weight * bend * bend / 8;
  }
  if (length == 0) return;

  Eigen::SelfAdjointEigenSolver<Matrix> spread;
  spread.computeDirect(second / length, Eigen::EigenvaluesOnly);
  Eigen::Vector<double, 7> numbers;
  numbers << spread.eigenvalues().cwiseMax(0).cwiseSqrt().reverse(), first.norm() / length,
      third.norm() / second.trace(), std::pow(fourth / length, 0.25), std::log(length) / 4;
  std::ranges::copy(numbers, summary.creases.begin());
  summary.crease_error = static_cast<float>(error / length);
}

}  // namespace

RidgeSummary::RidgeSummary(const PreparedMesh& mesh, const align::Frame& frame) {
  const align::Precision precision(mesh, frame);
  // Less than a copy is allowed, or chance would match many lengths.
  const auto rounding = static_cast<float>(precision.storage + precision.least() / 4);
  const std::vector<Edge> ridges = ridges_of(mesh.view(), align::edges_of(mesh.view()), rounding);
  std::vector<float> bends(mesh.vertices.size());
  std::vector<float> blunt, all;
  for (const Edge& ridge : ridges) {
    if (ridge.angle >= kSharpAngle) {
      keep_longest(all, kSharpLengths, ridge.length, rounding);
      continue;
    }
    for (const std::uint32_t end : {ridge.from, ridge.to})
      bends[end] = std::max(bends[end], ridge.angle);
    chord_height = std::max(chord_height, ridge.least_height * ridge.angle / 8);
    keep_longest(blunt, kMostLengths, ridge.length, rounding);
  }
  measure_creases(mesh, frame, ridges, bends, *this);
  for (const float length : blunt) {
    if (all.size() < kMostLengths) keep_longest(all, kMostLengths, length, rounding);
  }

  const auto unit = static_cast<float>(mesh.unit);
  for (const float length : all) lengths[length_count++] = unit * length;
  length_error = unit * rounding;
  chord_height *= unit;
}

}  // namespace shapedex::duplicates
