#include "host/duplicates/ridge_summary.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "host/align/edges.h"
#include "host/align/precision.h"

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

// About the centre of the area, in its radii.
class CreaseMoments {
 public:
  CreaseMoments(const PreparedMesh& mesh, const align::Frame& frame)
      : mesh_(mesh),
        centre_((frame.centre - Vector(mesh.origin.data())) / mesh.unit),
        scale_(mesh.unit / frame.radius()) {}

  // `bend` is the angle between chords, if the crease is one.
  void add(const Edge& ridge, float bend) {
    // It fades in, since facets move an angle by some degrees.
    const double weight = scale_ * ridge.length * std::min(1.0F, 3 * (ridge.angle - kSharpAngle));
    // Gauss's rule of three points is exact here, however a ridge is divided.
    constexpr double kNode = 0.1127016654;
    for (const double share : {kNode, 0.5, 1 - kNode}) {
      const Vector p = share * place(ridge.from) + (1 - share) * place(ridge.to);
      const double part = weight * (share == 0.5 ? 8.0 / 18 : 5.0 / 18);
      first_ += part * p;
      second_.noalias() += part * p * p.transpose();
      third_ += part * p.squaredNorm() * p;
      fourth_ += part * p.squaredNorm() * p.squaredNorm();
    }
    length_ += weight;
    error_ += weight * bend * bend / 8;
  }

  void write_to(RidgeSummary& summary) const {
    if (length_ == 0) return;
    Eigen::SelfAdjointEigenSolver<Matrix> spread;
    spread.computeDirect(second_ / length_, Eigen::EigenvaluesOnly);
    const Vector sides = spread.eigenvalues().cwiseMax(0).cwiseSqrt();
    const std::array numbers{sides[2],
                             sides[1],
                             sides[0],
                             first_.norm() / length_,
                             third_.norm() / second_.trace(),
                             std::pow(fourth_ / length_, 0.25),
                             std::log(length_) / 4};
    std::ranges::copy(numbers, summary.creases.begin());
    summary.crease_error = static_cast<float>(error_ / length_);
  }

 private:
  [[nodiscard]] Vector place(std::uint32_t vertex) const {
    const auto [x, y, z] = mesh_.vertices[vertex];
    return scale_ * (Vector(x, y, z) - centre_);
  }

  const PreparedMesh& mesh_;
  Vector centre_;
  double scale_;
  double length_ = 0, fourth_ = 0, error_ = 0;
  Vector first_ = Vector::Zero(), third_ = Vector::Zero();
  Matrix second_ = Matrix::Zero();
};

}  // namespace

RidgeSummary::RidgeSummary(const PreparedMesh& mesh, const align::Frame& frame) {
  const align::Precision precision(mesh, frame);
  // Less than a copy is allowed, or chance would match many lengths.
  const auto rounding = static_cast<float>(precision.storage + precision.least() / 4);
  const std::vector<Edge> ridges = ridges_of(mesh.view(), align::edges_of(mesh.view()), rounding);
  std::vector<float> bends(mesh.vertices.size());
  std::vector<float> blunt, all;
  for (const Edge& ridge : ridges) {
    if (ridge.angle >= kSharpAngle) continue;
    for (const std::uint32_t end : {ridge.from, ridge.to})
      bends[end] = std::max(bends[end], ridge.angle);
    chord_height = std::max(chord_height, ridge.least_height * ridge.angle / 8);
    keep_longest(blunt, kMostLengths, ridge.length, rounding);
  }
  CreaseMoments moments(mesh, frame);
  for (const Edge& ridge : ridges) {
    if (ridge.angle < kSharpAngle) continue;
    moments.add(ridge, std::min(bends[ridge.from], bends[ridge.to]));
    keep_longest(all, kSharpLengths, ridge.length, rounding);
  }
  moments.write_to(*this);
  for (const float length : blunt) {
    if (all.size() < kMostLengths) keep_longest(all, kMostLengths, length, rounding);
  }

  const auto unit = static_cast<float>(mesh.unit);
  for (const float length : all) lengths[length_count++] = unit * length;
  length_error = unit * rounding;
  chord_height *= unit;
}

}  // namespace shapedex::duplicates
