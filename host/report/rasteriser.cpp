#include "host/report/rasteriser.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/report/png.h"
#include "shapedex/error.h"
#include "shapedex/report.h"

namespace shapedex {
namespace {

using kernels::Point;

constexpr int kOversampling = 2;
constexpr float kFar = -std::numeric_limits<float>::infinity();
// Shades run from the darkest surface to the lightest, and on to the background.
constexpr float kLightest = 0.86F * (kShades - 1);

// A key light from the upper left, a fill from the right, and one at the camera. y points down.
float brightness(Point normal) {
  const float length = std::sqrt(normal.x * normal.x + normal.y * normal.y + normal.z * normal.z);
  if (!(length > 0)) return 0.5F;
  const float unit = (normal.z < 0 ? -1 : 1) / length;
  const float key = unit * (-0.45F * normal.x - 0.72F * normal.y + 0.53F * normal.z);
  const float fill = unit * (0.85F * normal.x + 0.1F * normal.y + 0.52F * normal.z);
  return std::min(1.0F, 0.14F + 0.68F * std::max(key, 0.0F) + 0.12F * std::max(fill, 0.0F) +
                            0.22F * unit * normal.z);
}

class Canvas {
 public:
  explicit Canvas(int side)
      : side_(side), depths_(side * side, kFar), shades_(side * side, kShades - 1) {}

  // Corners are in pixels, and inside the canvas.
  void add(const Point& a, const Point& b, const Point& c) {
    const Point u{b.x - a.x, b.y - a.y, b.z - a.z};
    const Point v{c.x - a.x, c.y - a.y, c.z - a.z};
    const Point normal{u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    const auto shade = static_cast<std::uint8_t>(kLightest * brightness(normal));
    if (normal.z != 0) fill(a, b, c, normal, shade);
    // A wire or a sheet seen edge on would slip between the pixels' centres.
    const std::array<std::array<const Point*, 2>, 3> edges{{{&a, &b}, {&b, &c}, {&c, &a}}};
    const auto& longest = *std::ranges::max_element(
        edges, {}, [](const auto& edge) { return span_of(*edge[0], *edge[1]); });
    if (std::abs(normal.z) < 0.5F * span_of(*longest[0], *longest[1]))
      trace(*longest[0], *longest[1], shade);
  }

  // Darkens the near side of each jump in depth, which separates parts that face the same way.
  void outline() {
    const float jump = 0.035F * static_cast<float>(side_);
    for (int at = side_; at < side_ * (side_ - 1); ++at) {
      const float behind = std::min(std::min(depths_[at - 1], depths_[at + 1]),
                                    std::min(depths_[at - side_], depths_[at + side_]));
      if (depths_[at] - jump > behind) shades_[at] = shades_[at] * 2 / 5;
    }
  }

  [[nodiscard]] std::vector<std::uint8_t> reduced() const {
    static_assert(kOversampling == 2);
    const int side = side_ / 2;
    std::vector<std::uint8_t> pixels(side * side);
    for (int y = 0; y < side; ++y) {
      const std::uint8_t* row = &shades_[2 * y * side_];
      for (int x = 0; x < side; ++x) {
        pixels[y * side + x] =
            (row[2 * x] + row[2 * x + 1] + row[side_ + 2 * x] + row[side_ + 2 * x + 1] + 2) / 4;
      }
    }
    return pixels;
  }

 private:
  static float span_of(const Point& a, const Point& b) {
    return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y));
  }

  void put(int x, int y, float depth, std::uint8_t shade) {
    const int at = y * side_ + x;
    if (depth <= depths_[at]) return;
    depths_[at] = depth;
    shades_[at] = shade;
  }

  void fill(Point top, Point middle, Point bottom, const Point& normal, std::uint8_t shade) {
    if (middle.y < top.y) std::swap(top, middle);
    if (bottom.y < middle.y) std::swap(middle, bottom);
    if (middle.y < top.y) std::swap(top, middle);
    const float nearest = std::max({top.z, middle.z, bottom.z});
    const float by_x = -normal.x / normal.z;
    const float by_y = -normal.y / normal.z;
    // The first pixel whose centre lies beyond a coordinate, which is positive.
    const auto pixel_after = [](float at) { return static_cast<int>(at + 0.5F); };  // NOLINT
    for (int y = pixel_after(top.y); y < pixel_after(bottom.y); ++y) {
      const float level = static_cast<float>(y) + 0.5F;
      const auto crossing = [level](const Point& p, const Point& q) {
        return q.y > p.y ? p.x + (q.x - p.x) * std::clamp((level - p.y) / (q.y - p.y), 0.0F, 1.0F)
                         : p.x;
      };
      const float one = crossing(top, bottom);
      const float other = level <= middle.y ? crossing(top, middle) : crossing(middle, bottom);
      const float base = top.z + by_y * (level - top.y);
      for (int x = pixel_after(std::min(one, other)); x < pixel_after(std::max(one, other)); ++x)
        put(x, y, std::min(nearest, base + by_x * (static_cast<float>(x) + 0.5F - top.x)), shade);
    }
  }

  // A little behind, so that it shows only where no surface does.
  void trace(const Point& a, const Point& b, std::uint8_t shade) {
    constexpr float kBehind = 3;
    const int steps = 1 + static_cast<int>(span_of(a, b));
    for (int step = 0; step < steps; ++step) {
      const float t = (static_cast<float>(step) + 0.5F) / static_cast<float>(steps);
      put(static_cast<int>(a.x + t * (b.x - a.x)), static_cast<int>(a.y + t * (b.y - a.y)),
          a.z + t * (b.z - a.z) - kBehind, shade);
    }
  }

  int side_;
  std::vector<float> depths_;
  std::vector<std::uint8_t> shades_;
};

}  // namespace

Projection::Projection(const PreparedMesh& mesh, const Rotation& view) : mesh_(&mesh), view_(view) {
  constexpr float kFilled = 0.9F;
  Point low = turned(mesh.vertices[0]);
  Point high = low;
  for (const Point& vertex : mesh.vertices) {
    const Point p = turned(vertex);
    low = {std::min(low.x, p.x), std::min(low.y, p.y), 0};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), 0};
  }
  middle_x_ = (low.x + high.x) / 2;
  middle_y_ = (low.y + high.y) / 2;
  scale_ = kFilled / std::max({high.x - low.x, high.y - low.y, 1e-3F});
}

Point Projection::turned(const Point& point) const {
  const auto along = [&](int row) {
    return view_[3 * row] * point.x + view_[3 * row + 1] * point.y + view_[3 * row + 2] * point.z;
  };
  return {along(0), along(1), along(2)};
}

Point Projection::operator()(const Point& point) const {
  const Point p = turned(point);
  return {0.5F + scale_ * (p.x - middle_x_), 0.5F - scale_ * (p.y - middle_y_), scale_ * p.z};
}

Point Projection::of_file_point(const std::array<double, 3>& point) const {
  const auto own = [&](int axis) {
    return static_cast<float>((point[axis] - mesh_->origin[axis]) / mesh_->unit);
  };
  return (*this)({own(0), own(1), own(2)});
}

std::string draw(const PreparedMesh& mesh, const Projection& projection, int side) {
  Canvas canvas(side * kOversampling);
  const auto pixels = static_cast<float>(side * kOversampling);
  std::vector<Point> corners;
  corners.reserve(mesh.vertices.size());
  for (const Point& vertex : mesh.vertices) {
    const Point p = projection(vertex);
    corners.push_back({p.x * pixels, p.y * pixels, p.z * pixels});
  }
  for (const auto [a, b, c] : mesh.faces) canvas.add(corners[a], corners[b], corners[c]);
  canvas.outline();
  return shaded_png(canvas.reduced(), side);
}

std::string thumbnail(const Mesh& mesh, int side) {
  if (side < 16 || side > 2048) throw UsageError("a thumbnail has from 16 to 2048 pixels a side");
  const PreparedMesh& prepared = mesh.prepared();
  return draw(prepared, Projection(prepared, natural_view(prepared)), side);
}

}  // namespace shapedex
