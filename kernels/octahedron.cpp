#include "kernels/octahedron.h"

#include <algorithm>
#include <cmath>

namespace shapedex::kernels {
namespace {

// Sorted, so that the result does not depend on which axis or corner each term came from.
double symmetric_sum(std::array<double, 3> terms) {
  std::sort(terms.begin(), terms.end());
  return terms[0] + terms[1] + terms[2];
}

Direction projected_sum(const Direction& a, const Direction& b, const Direction& c = {}) {
  Direction sum;
  for (int i = 0; i < 3; ++i) sum[i] = symmetric_sum({a[i], b[i], c[i]});
  const double length =
      std::sqrt(symmetric_sum({sum[0] * sum[0], sum[1] * sum[1], sum[2] * sum[2]}));
  return {sum[0] / length, sum[1] / length, sum[2] / length};
}

std::vector<Direction> first_octant(int level) {
  std::vector<std::array<Direction, 3>> faces{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  for (int i = 0; i < level; ++i) {
    std::vector<std::array<Direction, 3>> quarters;
    for (const auto& [a, b, c] : faces) {
      const Direction ab = projected_sum(a, b);
      const Direction bc = projected_sum(b, c);
      const Direction ca = projected_sum(c, a);
      quarters.insert(quarters.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
    faces = std::move(quarters);
  }
  std::vector<Direction> centres;
  centres.reserve(faces.size());
  for (const auto& [a, b, c] : faces) centres.push_back(projected_sum(a, b, c));
  return centres;
}

std::array<int, 3> octant_signs(int octant) {
  return {1 - 2 * (octant / 4), 1 - 2 * (octant / 2 % 2), 1 - 2 * (octant % 2)};
}

bool is_rotation(const Transform& transform) {
  const bool cyclic = (transform.axis[0] + 1) % 3 == transform.axis[1];
  return cyclic == (transform.sign[0] * transform.sign[1] * transform.sign[2] > 0);
}

}  // namespace

std::vector<Direction> octahedral_directions(int level) {
  std::vector<Direction> directions;
  for (const Direction& positive : first_octant(level)) {
    for (int octant = 0; octant < 8; ++octant) {
      directions.push_back(Transform{{0, 1, 2}, octant_signs(octant)}(positive));
    }
  }
  return directions;
}

std::vector<Direction> cube_directions() {
  std::vector<Direction> directions;
  for (const double x : {-1, 0, 1}) {
    for (const double y : {-1, 0, 1}) {
      for (const double z : {-1, 0, 1}) {
        if (x != 0 || y != 0 || z != 0) directions.push_back(projected_sum({x, y, z}, {}));
      }
    }
  }
  return directions;
}

const std::array<Transform, kTransformCount>& transforms() {
  static const auto all = [] {
    std::array<Transform, kTransformCount> list{};
    std::size_t count = 0;
    std::array<int, 3> axis{0, 1, 2};
    do {
      for (int octant = 0; octant < 8; ++octant) list[count++] = {axis, octant_signs(octant)};
    } while (std::next_permutation(axis.begin(), axis.end()));
    std::stable_partition(list.begin(), list.end(), is_rotation);
    return list;
  }();
  return all;
}

}  // namespace shapedex::kernels
