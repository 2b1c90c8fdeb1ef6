#include "kernels/contexts/sampling.h"

#include <algorithm>
#include <numbers>
#include <random>

#include "kernels/math/scalar.h"

namespace shapedex::kernels::contexts {

std::vector<Point> sample_by_area(const MeshView& mesh, std::size_t count, std::uint64_t seed,
                                  std::vector<Face>* faces) {
  const auto triangle = [&](Face f) { return math::triangle_at<double>(mesh.vertices.data(), f); };
  double total = 0;
  for (const Face face : mesh.faces) total += length(area_normal(triangle(face)));

  std::mt19937_64 bits(seed);
  const auto uniform = [&] { return 0x1p-53 * static_cast<double>(bits() >> 11); };
  std::vector<Point> points;
  points.reserve(count);
  // Without the jitter, a stride of one row of a gridded mesh would put every point on one line.
  const auto next_place = [&] { return (points.size() + uniform()) / count * total; };
  double across = uniform();
  double place = next_place();
  double before = 0;
  for (const Face face : mesh.faces) {
    const auto t = triangle(face);
    const double area = length(area_normal(t));
    // Both loops add the same numbers in the same order, so the last place is always reached.
    for (; points.size() < count && area > 0 && place <= before + area; place = next_place()) {
      // Golden steps spread the points that fall into one large face.
      across = std::fmod(across + std::numbers::phi, 1);
      const double along = std::sqrt(std::clamp((place - before) / area, 0.0, 1.0));
      const auto p = t.a + ((t.b - t.a) + (t.c - t.b) * across) * along;
      points.push_back({static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)});
      if (faces != nullptr) faces->push_back(face);
    }
    before += area;
  }
  return points;
}

}  // namespace shapedex::kernels::contexts
