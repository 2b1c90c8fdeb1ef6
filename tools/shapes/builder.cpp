#include "tools/shapes/builder.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shapedex::shapes {
namespace {

using std::numbers::pi;

Vertex vertex_at(const Point& p) { return {p.x(), p.y(), p.z()}; }

}  // namespace

Point Builder::on_surface() {
  const auto [a, b, c] = mesh_.faces[random_->below(mesh_.faces.size())];
  Point sum = Point::Zero();
  for (const std::uint32_t corner : {a, b, c}) sum += Point(mesh_.vertices[corner].data());
  return sum / 3;
}

Outline Builder::circle(int sides, double roundness) {
  const auto squared_off = [=](double x) {
    return std::copysign(std::pow(std::abs(x), roundness), x);
  };
  Outline outline;
  for (int i = 0; i < sides; ++i) {
    const double angle = 2 * pi * (i + 0.5) / sides;
    outline.push_back({squared_off(std::sin(angle)), squared_off(std::cos(angle))});
  }
  return outline;
}

void Builder::sweep(std::span<const Ring> rings, const Outline& section, bool is_capped) {
  const auto sides = static_cast<std::uint32_t>(section.size());
  const auto first = static_cast<std::uint32_t>(mesh_.vertices.size());
  for (const Ring& ring : rings) {
    for (const auto [a, b] : section)
      mesh_.vertices.push_back(vertex_at(ring.centre + a * ring.u + b * ring.v));
  }
  const auto at = [=](std::uint32_t ring, std::uint32_t i) {
    return first + ring * sides + i % sides;
  };
  const auto last = static_cast<std::uint32_t>(rings.size() - 1);
  for (std::uint32_t k = 0; k < last; ++k) {
    for (std::uint32_t i = 0; i < sides; ++i) {
      // A ring that is one point leaves one triangle of each quad.
      if (!rings[k].u.isZero()) mesh_.faces.push_back({at(k, i), at(k + 1, i), at(k, i + 1)});
      if (!rings[k + 1].u.isZero())
        mesh_.faces.push_back({at(k, i + 1), at(k + 1, i), at(k + 1, i + 1)});
    }
  }
  for (std::uint32_t i = 1; is_capped && i + 1 < sides; ++i) {
    if (!rings[0].u.isZero()) mesh_.faces.push_back({at(0, 0), at(0, i), at(0, i + 1)});
    if (!rings[last].u.isZero()) mesh_.faces.push_back({at(last, 0), at(last, i + 1), at(last, i)});
  }
}

void Builder::tube(std::span<const Point> path, double radius, double taper, int sides) {
  std::vector<Ring> rings;
  const std::size_t last = path.size() - 1;
  Point u = (path[1] - path[0]).unitOrthogonal();
  for (std::size_t i = 0; i <= last; ++i) {
    const Point along = (path[std::min(i + 1, last)] - path[i == 0 ? 0 : i - 1]).normalized();
    const Point v = along.cross(u).normalized();
    u = v.cross(along);
    const double here = radius * std::lerp(1.0, taper, static_cast<double>(i) / last);
    rings.push_back({path[i], here * u, here * v});
  }
  sweep(rings, circle(sides), true);
}

void Builder::add(const Box& box) {
  const Point u(box.half.x(), 0, 0);
  const Point v(0, box.half.y(), 0);
  const Point up(0, 0, box.half.z());
  sweep(std::array{Ring{box.centre - up, u, v}, Ring{box.centre + up, box.top * u, box.top * v}},
        circle(4, 0), true);
}

void Builder::add(const Ball& ball) { add(Hull{ball.centre, ball.radii}); }

void Builder::add(const Rod& rod) {
  tube(std::array{rod.from, rod.to}, rod.radius, rod.taper,
       rod.sides > 0 ? rod.sides : count(7, 16));
}

Point Builder::add(const Limb& limb) {
  std::vector<Point> path{limb.from};
  Point direction = limb.direction.normalized();
  for (int i = 0; i < limb.segments; ++i) {
    path.emplace_back(path.back() + direction * (limb.length / limb.segments));
    direction = (direction + limb.pull + offset(limb.wander)).normalized();
  }
  tube(path, limb.radius, limb.taper, count(6, 10));
  return path.back();
}

void Builder::add(const Wing& wing) {
  const Point up = wing.span.cross(wing.chord).normalized() * wing.chord.norm() * wing.thickness;
  const auto ring = [&](double out, double width) {
    return Ring{wing.root + out * wing.span, width / 2 * wing.chord, width / 2 * up};
  };
  sweep(std::array{ring(0, 1), ring(0.5, wing.belly * (1 + wing.taper) / 2), ring(1, wing.taper)},
        {{0, 1}, {1, 0}, {0, -1}, {-1, 0}}, true);
}

void Builder::add(const Hull& hull) {
  const int cells = count(7, 11);
  std::vector<Ring> rings;
  for (int i = 0; i <= cells; ++i) {
    const double x = -std::cos(pi * i / cells);
    const double width = i % cells == 0 ? 0 : std::pow(1 - x * x, x > 0 ? hull.nose : hull.tail);
    rings.push_back({hull.centre + Point(x * hull.half.x(), 0, 0),
                     Point(0, width * hull.half.y(), 0), Point(0, 0, width * hull.half.z())});
  }
  sweep(rings, circle(2 * count(5, 9), hull.roundness), false);
}

void Builder::add(const Lathe& lathe) {
  const Point u = lathe.axis.unitOrthogonal();
  const Point v = lathe.axis.cross(u);
  std::vector<Ring> rings;
  for (const auto [radius, height] : lathe.profile)
    rings.push_back({lathe.base + height * lathe.axis, radius * u, radius * v});
  sweep(rings, circle(lathe.sides > 0 ? lathe.sides : count(12, 28)), false);
}

void Builder::add(const Arc& arc) {
  const Point axis = arc.u.cross(arc.v).normalized();
  const int cells = std::max(3, static_cast<int>(arc.turns * between(11, 18)));
  std::vector<Point> path;
  for (int i = 0; i <= cells; ++i) {
    const double angle = 2 * pi * arc.turns * i / cells;
    path.emplace_back(arc.centre + std::cos(angle) * arc.u + std::sin(angle) * arc.v +
                      arc.rise * i / cells * axis);
  }
  tube(path, arc.radius, 1, count(6, 10));
}

void Builder::add(const Prism& prism) {
  // A sweep of the outline, whose inner rings are then pulled in to the bore.
  const std::size_t first = mesh_.vertices.size();
  std::vector<Ring> rings;
  for (const double z : {-1, -1, 1, 1, -1}) {
    const bool is_point = prism.bore == 0 && rings.size() % 3 == 0;
    const double scale = is_point ? 0 : 1;
    rings.push_back({prism.centre + Point(0, 0, z * prism.half_height), scale * Point::UnitX(),
                     scale * Point::UnitY()});
  }
  if (prism.bore == 0) return sweep(std::span(rings).first(4), prism.outline, false);
  sweep(rings, prism.outline, false);
  const std::size_t sides = prism.outline.size();
  for (const std::size_t ring : {0, 3, 4}) {
    for (std::size_t i = 0; i < sides; ++i) {
      const auto [x, y] = prism.outline[i];
      const double share = std::min(0.95, prism.bore / std::hypot(x, y));
      mesh_.vertices[first + ring * sides + i] =
          vertex_at(rings[ring].centre + share * Point(x, y, 0));
    }
  }
}

void Builder::warped(const std::function<Point(const Point&)>& map, const Steps& steps) {
  const std::size_t first = mesh_.vertices.size();
  steps();
  for (Vertex& vertex : std::span(mesh_.vertices).subspan(first))
    vertex = vertex_at(map(Point(vertex.data())));
}

void Builder::placed(const Point& at, const Eigen::AngleAxisd& turn, const Steps& steps) {
  const Eigen::Matrix3d rotation = turn.toRotationMatrix();
  warped([&](const Point& p) -> Point { return at + rotation * p; }, steps);
}

void Builder::repeated(const Eigen::Affine3d& step, int times, const Steps& steps) {
  const std::size_t first_vertex = mesh_.vertices.size();
  const std::size_t first_face = mesh_.faces.size();
  steps();
  const auto shift = static_cast<std::uint32_t>(mesh_.vertices.size() - first_vertex);
  const std::size_t faces = mesh_.faces.size() - first_face;
  for (std::size_t i = 0; i < (times - 1) * std::size_t{shift}; ++i)
    mesh_.vertices.push_back(vertex_at(step * Point(mesh_.vertices[first_vertex + i].data())));
  for (std::size_t i = 0; i < (times - 1) * faces; ++i) {
    const auto [a, b, c] = mesh_.faces[first_face + i];
    mesh_.faces.push_back({a + shift, b + shift, c + shift});
  }
}

void Builder::mirrored(int axis, const Steps& steps) {
  Eigen::Affine3d flip = Eigen::Affine3d::Identity();
  flip(axis, axis) = -1;
  repeated(flip, 2, steps);
}

void Builder::around(int axis, int times, const Steps& steps) {
  repeated(Eigen::Affine3d(Eigen::AngleAxisd(2 * pi / times, Point::Unit(axis))), times, steps);
}

void Builder::in_a_row(const Point& step, int times, const Steps& steps) {
  repeated(Eigen::Affine3d(Eigen::Translation3d(step)), times, steps);
}

}  // namespace shapedex::shapes
