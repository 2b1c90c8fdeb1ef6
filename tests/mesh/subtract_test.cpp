#include "host/mesh/solids/subtract.h"

#include <Eigen/Geometry>
#include <numbers>
#include <random>

#include "tests/mesh/boxes.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

using Eigen::Vector3d;

// The volume is right only if every piece faces outward and none is missing.
std::pair<double, double> area_and_volume(const RawMesh& mesh) {
  std::pair<double, double> sums;
  for (const auto& [a, b, c] : mesh.faces) {
    const Vector3d corner(mesh.vertices[a].data());
    const Vector3d normal = (Vector3d(mesh.vertices[b].data()) - corner)
                                .cross(Vector3d(mesh.vertices[c].data()) - corner);
    sums.first += normal.norm() / 2;
    sums.second += normal.dot(corner) / 6;
  }
  return sums;
}

auto is(double area, double volume, double tolerance = 1e-9) {
  return ::testing::Pair(::testing::DoubleNear(area, tolerance * (1 + area)),
                         ::testing::DoubleNear(volume, tolerance * (1 + std::abs(volume))));
}

RawMesh inside_out(RawMesh mesh) {
  for (kernels::Face& face : mesh.faces) std::swap(face.b, face.c);
  return mesh;
}

// Along z, about the z axis.
RawMesh prism(std::uint32_t sides, double radius, double bottom, double top) {
  RawMesh mesh;
  std::vector<std::uint32_t> lower;
  std::vector<std::uint32_t> upper;
  for (std::uint32_t i = 0; i < sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    for (const double z : {bottom, top})
      mesh.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
    const std::uint32_t next = (i + 1) % sides;
    mesh.faces.insert(mesh.faces.end(),
                      {{2 * i, 2 * next, 2 * next + 1}, {2 * i, 2 * next + 1, 2 * i + 1}});
    lower.push_back(2 * (sides - 1 - i));
    upper.push_back(2 * i + 1);
  }
  mesh.add_polygon(lower);
  mesh.add_polygon(upper);
  return mesh;
}

constexpr int kGrid = 6;

// The result of boxes with whole corners, by counting cells.
std::pair<double, double> counted(const std::vector<Operand>& boxes) {
  const auto is_filled = [&](const Vertex& centre) {
    bool filled = false;
    for (const auto& [mesh, is_negative] : boxes) {
      const Eigen::AlignedBox3d bounds(Vector3d(mesh.vertices[0].data()),
                                       Vector3d(mesh.vertices[7].data()));
      if (bounds.contains(Vector3d(centre.data()))) filled = !is_negative;
    }
    return filled;
  };
  std::pair<double, double> sums;
  for (int cell = 0; cell < kGrid * kGrid * kGrid; ++cell) {
    const std::array<int, 3> place{cell % kGrid, cell / kGrid % kGrid, cell / kGrid / kGrid};
    const Vertex centre{place[0] + 0.5, place[1] + 0.5, place[2] + 0.5};
    if (!is_filled(centre)) continue;
    ++sums.second;
    for (int side = 0; side < 6; ++side) {
      Vertex neighbour = centre;
      neighbour[side / 2] += side % 2 == 0 ? 1 : -1;
      if (!is_filled(neighbour)) ++sums.first;
    }
  }
  return sums;
}

// On so small a grid most faces are flush with others, and turning them as floats blurs that.
TEST(Subtract, AgreesWithCountingCellsHoweverTheBoxesAreTurned) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Operand> boxes{{box({1, 1, 1}, {5, 5, 5})}};
    for (int i = 0; i <= trial % 5; ++i) {
      Vertex low{};
      Vertex high{};
      for (int axis = 0; axis < 3; ++axis) {
        const std::uint32_t from = random() % kGrid;
        low[axis] = from;
        high[axis] = static_cast<double>(from + 1 + random() % (kGrid - from));
      }
      boxes.push_back({box(low, high), true});
    }
    const auto [area, volume] = counted(boxes);
    ASSERT_THAT(area_and_volume(subtract(boxes)), is(area, volume)) << trial;

    const Eigen::AngleAxisd turn(trial, Vector3d(1, trial % 7, trial % 3).normalized());
    for (Operand& operand : boxes) {
      for (Vertex& vertex : operand.mesh.vertices) {
        const Eigen::Vector3f turned = (turn * Vector3d(vertex.data())).cast<float>();
        vertex = {turned.x(), turned.y(), turned.z()};
      }
    }
    ASSERT_THAT(area_and_volume(subtract(boxes)), is(area, volume, 2e-5)) << trial;
  }
}

TEST(Subtract, ARoundHoleTakesFewTriangles) {
  constexpr std::uint32_t kSides = 2000;
  const double disc = kSides * 9 * std::sin(2 * std::numbers::pi / kSides) / 2;
  const double rim = kSides * 6 * std::sin(std::numbers::pi / kSides);
  const RawMesh result = subtract({{box({-5, -5, 0}, {5, 5, 2})}, {prism(kSides, 3, -1, 2), true}});
  EXPECT_THAT(area_and_volume(result), is(280 - 2 * disc + 2 * rim, 200 - 2 * disc, 1e-6));
  EXPECT_LT(result.faces.size(), 12 * kSides);
}

class Block : public ::testing::Test {
 protected:
  RawMesh block = box({0, 0, 0}, {4, 4, 4});
  RawMesh pocket = box({1, 1, 2}, {3, 3, 4});
};

TEST_F(Block, MeshesMayFaceInward) {
  EXPECT_THAT(area_and_volume(subtract({{block}, {inside_out(pocket), true}})), is(112, 56));
  EXPECT_NEAR(area_and_volume(subtract({{inside_out(block)}, {pocket, true}})).first, 112, 1e-9);
}

TEST_F(Block, ASolidMayHaveAHole) {
  for (std::ptrdiff_t side = 2; side < 6; ++side) {
    RawMesh open = block;
    open.faces.erase(open.faces.begin() + 2 * side, open.faces.begin() + 2 * side + 2);
    EXPECT_NEAR(area_and_volume(subtract({{open}, {pocket, true}})).first, 96, 1e-9) << side;
  }
}

TEST_F(Block, TheShellsOfOneNegativeVolumeMayOverlap) {
  const RawMesh both = joined(box({1, 1, 2}, {3, 3, 5}), box({1.5, 1.5, 1}, {2.5, 2.5, 3}));
  EXPECT_THAT(area_and_volume(subtract({{block}, {both, true}})), is(116, 55));
}

TEST_F(Block, LaterSolidsAreNotCut) {
  const RawMesh pin = box({1.5, 1.5, 3}, {2.5, 2.5, 4});
  EXPECT_THAT(area_and_volume(subtract({{block}, {pocket, true}, {pin}})), is(118, 57));
  EXPECT_THAT(area_and_volume(subtract({{block}, {pin}, {pocket, true}})), is(112, 56));
}

TEST_F(Block, ATriangleThatLosesNothingStaysWhole) {
  EXPECT_EQ(subtract({{block}, {box({1, 1, 4}, {3, 3, 5}), true}}).faces.size(), 12);
}

}  // namespace
}  // namespace shapedex::testing
