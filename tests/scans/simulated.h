#pragma once

#include "shapedex/error.h"
#include "shapedex/scan.h"
#include "tools/shapes/drawn_parts.h"
#include "tools/shapes/public_mesh.h"
#include "tools/shapes/scanner.h"

namespace shapedex::testing {

using align::Similarity;
using align::Vector;

inline const Vector kFromAbove = Vector(0.5, 0.4, 0.8).normalized();
inline constexpr double kScanNoise = 0.06;

/// 60 by 30 by 8, with no symmetry but a mirror.
inline RawMesh block(double second_hole = 3) {
  return shapes::holed_plate({60, 30, 8}, {{12, 9, 4}, {40, 20, second_hole}}, {32});
}

inline std::vector<double> values_of(const shapes::Points& points, const Similarity& motion = {}) {
  std::vector<double> values;
  for (const Vector& point : points) {
    const Vector moved = motion(point);
    values.insert(values.end(), moved.data(), moved.data() + 3);
  }
  return values;
}

/// Some points with noise and 1% of strays, turned and moved.
struct Simulated {
  explicit Simulated(const shapes::Points& exact, double scale = 1, std::uint64_t seed = 1)
      : random(seed),
        motion(shapes::random_motion(100, random) * Similarity{.scale = scale}),
        values(values_of(shapes::measured(exact, kScanNoise, 0.01, random), motion)) {}

  [[nodiscard]] Mesh cloud() const { return Mesh::from_points(values); }
  /// How far a transform leaves the block's corners from where they were.
  [[nodiscard]] double error_of(const Transform& transform) const {
    const Similarity round_trip = Similarity::of_rows(transform) * motion;
    return std::max(round_trip(Vector::Zero()).norm(),
                    (round_trip(Vector(60, 30, 8)) - Vector(60, 30, 8)).norm());
  }

  shapes::Random random;
  Similarity motion;
  std::vector<double> values;
};

inline shapes::Points view_of(const RawMesh& mesh, const Vector& direction = kFromAbove) {
  return shapes::single_view(prepare(mesh), direction, 200);
}

}  // namespace shapedex::testing
