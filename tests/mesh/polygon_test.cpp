#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include "host/mesh/point_tree.h"
#include "host/mesh/prepare.h"

namespace shapedex {
namespace {

using Outline = std::vector<FlatPoint>;

double shoelace(const Outline& outline) {
  double twice = 0;
  for (std::size_t i = 1; i + 1 < outline.size(); ++i) {
    twice += turn(outline[0], outline[i], outline[i + 1]);
  }
  return std::abs(twice) / 2;
}

// Overlapping or turned-over triangles add area, so equal area means an exact cover.
void expect_exact_cover(Outline outline) {
  const double area = shoelace(outline);
  for (const double angle : {0.0, 0.7}) {
    RawMesh mesh;
    for (const auto& [x, y] : outline) {
      const double u = x * std::cos(angle) - y * std::sin(angle);
      const double v = x * std::sin(angle) + y * std::cos(angle);
      mesh.vertices.push_back({u * std::sin(angle), v, u * std::cos(angle)});
    }
    std::vector<std::uint32_t> corners(outline.size());
    std::iota(corners.begin(), corners.end(), 0);
    mesh.add_polygon(corners);
    ASSERT_EQ(mesh.faces.size(), outline.size() - 2);
    ASSERT_NEAR(prepare(std::move(mesh)).info.area, area, 1e-9 * area)
        << angle << ::testing::PrintToString(outline);
    std::reverse(outline.begin(), outline.end());
  }
}

FlatPoint polar(double radius, double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

TEST(Polygon, RandomStarsKeepTheirArea) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> radius(0.1, 1);
  for (const int corners : {4, 5, 6, 8, 9, 16, 17, 100, 10'000}) {
    for (int round = 0; round <= 1000 / corners; ++round) {
      Outline star;
      for (int i = 0; i < corners; ++i) star.push_back(polar(radius(random), 1.0 * i / corners));
      expect_exact_cover(star);
    }
  }
}

TEST(Polygon, LongSpiralsAndCombsKeepTheirArea) {
  constexpr int kSteps = 10'000;
  Outline spiral;
  Outline comb{{kSteps, -1}, {0, -1}};
  for (int i = 0; i < kSteps; ++i) spiral.push_back(polar(1 + i / 100.0, i / 100.0));
  for (int i = kSteps - 1; i >= 0; --i) spiral.push_back(polar(1.5 + i / 100.0, i / 100.0));
  for (int i = 0; i < kSteps; i += 2) {
    const double x = i;
    comb.insert(comb.end(), {{x, 9}, {x + 1, 9}, {x + 1, 0}, {x + 2, 0}});
  }
  expect_exact_cover(spiral);
  expect_exact_cover(comb);
}

TEST(Polygon, BridgedHolesAndRepeatedCornersKeepTheirArea) {
  Outline frame{{0, 0}, {9, 0}, {9, 9}, {9, 9}, {0, 9}, {0, 0},
                {3, 3}, {3, 6}, {6, 6}, {6, 3}, {3, 3}};
  for (std::size_t start = 0; start < frame.size(); ++start) {
    std::rotate(frame.begin(), frame.begin() + 1, frame.end());
    expect_exact_cover(frame);
  }
}

// The outline of cells joined in a random tree touches itself along every unjoined side.
TEST(Polygon, MazesKeepTheirArea) {
  using Cell = std::array<int, 2>;
  constexpr Cell kSteps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  constexpr Cell kSideStarts[] = {{1, 0}, {1, 1}, {0, 1}, {0, 0}};
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::set<Cell> taken{{0, 0}};
    Outline outline;
    const auto walk = [&](const auto& self, Cell cell, int first_side, int sides) -> void {
      for (int k = 0; k < sides; ++k) {
        const int side = (first_side + k) % 4;
        const Cell next{cell[0] + kSteps[side][0], cell[1] + kSteps[side][1]};
        if (taken.size() < 60 && random() % 3 != 0 && taken.insert(next).second) {
          self(self, next, side + 3, 3);
        } else {
          outline.push_back(
              {1.0 * cell[0] + kSideStarts[side][0], 1.0 * cell[1] + kSideStarts[side][1]});
        }
      }
    };
    walk(walk, {0, 0}, 0, 4);
    ASSERT_EQ(shoelace(outline), taken.size());
    ASSERT_NO_FATAL_FAILURE(expect_exact_cover(outline)) << seed;
  }
}

TEST(Polygon, OneThatCrossesItselfStillBecomesTriangles) {
  std::mt19937 random(1);
  RawMesh mesh;
  std::vector<std::uint32_t> corners;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    mesh.vertices.push_back({1.0 * (random() % 100), 1.0 * (random() % 100), 0});
    corners.push_back(i);
  }
  mesh.add_polygon(corners);
  EXPECT_EQ(mesh.faces.size(), 2998);
}

}  // namespace
}  // namespace shapedex
