#include "tools/shapes/scanner.h"

#include <algorithm>
#include <numbers>

namespace shapedex::shapes {
namespace {

using align::Vector;

double normal_deviate(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.between(0, 1)));
  return radius * std::cos(random.between(0, 2 * std::numbers::pi));
}

Vector normal_vector(Random& random) {
  return Vector{normal_deviate(random), normal_deviate(random), normal_deviate(random)};
}

Vector file_vertex(const PreparedMesh& mesh, std::uint32_t number) {
  return Vector(mesh.origin.data()) + mesh.unit * align::vector_of(mesh.vertices[number]);
}

}  // namespace

Vector random_direction(Random& random) { return normal_vector(random).normalized(); }

Vector camera_of(const PreparedMesh& mesh, const Vector& direction) {
  return Vector(mesh.origin.data()) + 2 * Vector(mesh.info.extent.data()).norm() * direction;
}

Points single_view(const PreparedMesh& mesh, const Vector& direction, int pixels) {
  constexpr double kLeastCosine = 0.1736;
  const Vector eye = camera_of(mesh, direction);
  align::Matrix axes;  // Columns. The camera looks along the last.
  axes << direction.unitOrthogonal(), direction.cross(direction.unitOrthogonal()), -direction;
  axes *= Eigen::AngleAxisd(0.5, Vector::UnitZ()).toRotationMatrix();
  const double focus = pixels / 0.52;
  const auto ray = [&](int column, int row) {
    return Vector((column - pixels / 2.0) / focus, (row - pixels / 2.0) / focus, 1);
  };
  std::vector<double> depths(static_cast<std::size_t>(pixels) * pixels, HUGE_VAL);
  std::vector<bool> is_seen(depths.size());
  for (const kernels::Face face : mesh.faces) {
    const auto corner = [&](std::uint32_t i) -> Vector {
      return axes.transpose() * (file_vertex(mesh, i) - eye);
    };
    const auto [a, b, c] = std::array{corner(face.a), corner(face.b), corner(face.c)};
    Eigen::AlignedBox2d box;
    for (const Vector& p : {a, b, c})
      box.extend(p.hnormalized() * focus + Eigen::Vector2d::Constant(pixels / 2.0));
    const Eigen::Array2i low = box.min().array().ceil().max(0).cast<int>();
    const Eigen::Array2i high = box.max().array().floor().min(pixels - 1).cast<int>();
    const auto [ab, bc, ca] = std::array<Vector, 3>{a.cross(b), b.cross(c), c.cross(a)};
    const Vector normal = (ab + bc + ca).normalized();
    for (int row = low.y(); row <= high.y(); ++row) {
      for (int column = low.x(); column <= high.x(); ++column) {
        const Vector along = ray(column, row);
        const Vector sides(ab.dot(along), bc.dot(along), ca.dot(along));
        if (sides.minCoeff() < 0 && sides.maxCoeff() > 0) continue;
        const double depth = normal.dot(a) / normal.dot(along);
        if (!(depth < depths[row * pixels + column])) continue;
        depths[row * pixels + column] = depth;
        is_seen[row * pixels + column] = std::abs(normal.dot(along)) > kLeastCosine * along.norm();
      }
    }
  }
  Points points;
  for (int i = 0; i < pixels * pixels; ++i) {
    if (is_seen[i]) points.emplace_back(eye + axes * ray(i % pixels, i / pixels) * depths[i]);
  }
  return points;
}

Points all_round(const PreparedMesh& mesh, const Vector& up, int pixels) {
  Points points;
  for (int stop = 0; stop < 8; ++stop) {
    const Vector out =
        Eigen::AngleAxisd(0.2 + stop * std::numbers::pi / 4, up) * up.unitOrthogonal();
    std::ranges::copy(single_view(mesh, (up + std::sqrt(3.0) * out) / 2, pixels),
                      std::back_inserter(points));
  }
  return points;
}

Points whole_surface(const PreparedMesh& mesh, std::size_t count, Random& random) {
  const auto corners = [&](kernels::Face face) {
    return std::array{file_vertex(mesh, face.a), file_vertex(mesh, face.b),
                      file_vertex(mesh, face.c)};
  };
  std::vector<double> ends;
  double total = 0;
  for (const kernels::Face face : mesh.faces) {
    const auto [a, b, c] = corners(face);
    ends.push_back(total += (b - a).cross(c - a).norm());
  }
  Points points;
  while (points.size() < count) {
    const auto face = std::ranges::lower_bound(ends, random.between(0, total)) - ends.begin();
    const auto [a, b, c] = corners(mesh.faces[face]);
    const double along = std::sqrt(random.between(0, 1));
    points.emplace_back(a + along * (b - a + random.between(0, 1) * (c - b)));
  }
  return points;
}

PreparedMesh on_table(const PreparedMesh& mesh, const Vector& up) {
  RawMesh raw{{}, mesh.faces};
  const auto add = [&](const Vector& p) { raw.vertices.push_back({p.x(), p.y(), p.z()}); };
  const Vector centre(mesh.origin.data());
  double lowest = 0;
  for (std::uint32_t i = 0; i < mesh.vertices.size(); ++i) {
    add(file_vertex(mesh, i));
    lowest = std::min(lowest, up.dot(file_vertex(mesh, i) - centre));
  }
  const auto first = static_cast<std::uint32_t>(raw.vertices.size());
  Vector arm = std::sqrt(2.0) * Vector(mesh.info.extent.data()).norm() * up.unitOrthogonal();
  for (int corner = 0; corner < 4; ++corner, arm = up.cross(arm)) add(centre + lowest * up + arm);
  raw.add_polygon(std::array{first, first + 1, first + 2, first + 3});
  return prepare(std::move(raw));
}

Points measured(Points points, double noise, double strays, Random& random) {
  Eigen::AlignedBox3d box;
  for (Vector& point : points) box.extend(point += noise * normal_vector(random));
  for (auto left = static_cast<std::size_t>(strays * points.size()); left > 0; --left) {
    const Vector share{random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)};
    points.emplace_back(box.center() + 0.75 * share.cwiseProduct(box.sizes()));
  }
  return points;
}

align::Similarity random_motion(double reach, Random& random) {
  const Vector axis = normal_vector(random);
  const Eigen::Quaterniond turn(normal_deviate(random), axis.x(), axis.y(), axis.z());
  const Vector shift{random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)};
  return {turn.normalized().toRotationMatrix(), 1, reach * shift};
}

}  // namespace shapedex::shapes
