#include "host/mesh/size.h"

#include "tests/mesh/shapes.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

Size measured(const RawMesh& mesh) {
  return size_of(parse_model({"a.stl", as_binary_stl(mesh), nullptr}));
}

auto has_sides(const std::array<double, 3>& sides) {
  return ::testing::Field("sides", &Size::sides,
                          ::testing::Pointwise(::testing::DoubleNear(3e-4 * sides[0]), sides));
}

// Sheet metal, whose smallest box lies across the bend.
RawMesh bent_bracket() {
  Outline outline{{40, 0}, {40, 1}, {4, 1}, {1, 4}, {1, 40}, {0, 40}};
  for (int i = 0; i <= 8; ++i) {
    const double angle = std::numbers::pi * i / 16;
    outline.push_back({4 - 4 * std::cos(angle), 4 - 4 * std::sin(angle)});
  }
  return prism_on(outline, 15);
}

TEST(Size, IsWhatAPersonWouldMeasureHoweverThePartIsTurned) {
  const std::pair<RawMesh, std::array<double, 3>> parts[] = {
      {box({0, 0, 0}, {7, 7, 7}), {7, 7, 7}},
      {box({0, 0, 0}, {100, 0.5, 0.4}), {100, 0.5, 0.4}},
      {l_bracket(), {40, 25, 10}},
      {l_bracket(25), {25, 25, 10}},
      {bent_bracket(), {40, 40, 15}},
      {prism_on({{0, 0}, {30, 0}, {0, 20}}, 50), {50, 30, 20}},
      {spur_gear(17, 6), measured(spur_gear(17, 6)).sides},
      {spur_gear(11, 38), measured(spur_gear(11, 38)).sides},
      {spur_gear(23, 400), measured(spur_gear(23, 400)).sides},
      {{{{0, 0, 0}, {9, 0, 0}, {9, 4, 0}, {0, 4, 0}}, {{0, 1, 2}, {0, 2, 3}}}, {9, 4, 0}}};
  std::mt19937 random(1);
  for (const auto& [mesh, sides] : parts) {
    EXPECT_THAT(measured(mesh), has_sides(sides));
    for (int turn = 0; turn < 20; ++turn)
      EXPECT_THAT(measured(reordered(turned_somehow(mesh, random), random)), has_sides(sides));
  }
  EXPECT_NEAR(measured(spur_gear(17, 6)).sides[2], 6, 1e-4);
  EXPECT_NEAR(measured(spur_gear(17, 6)).sides[0], 39.8, 0.2);
}

TEST(Size, IsNeverLargerThanInTheFilesAxes) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int trial = 0; trial < 300; ++trial) {
    RawMesh mesh;
    for (std::uint32_t i = 0; i < 3U + trial % 30; ++i) {
      mesh.vertices.push_back({uniform(random), uniform(random), uniform(random)});
      if (i >= 2) mesh.faces.push_back({i - 2, i - 1, i});
    }
    const PreparedMesh prepared = prepare(mesh);
    const auto [length, width, height] = size_of(prepared).sides;
    const auto [x, y, z] = prepared.info.extent;
    EXPECT_LE(length * width * height, x * y * z * (1 + 1e-12));
    EXPECT_GE(std::hypot(length, width, height) * 1.0001, std::max({x, y, z}));
  }
}

TEST(Size, HasAVolumeOnlyIfClosed) {
  const RawMesh solid = box({100, 0, 0}, {110, 5, 4});
  const RawMesh hollow = joined(solid, inside_out(box({101, 1, 1}, {103, 3, 3})));
  EXPECT_NEAR(measured(solid).volume, 200, 1e-3);
  EXPECT_NEAR(measured(inside_out(solid)).volume, 200, 1e-3);
  EXPECT_NEAR(measured(hollow).volume, 192, 1e-3);
  EXPECT_NEAR(measured(hollow).area, 220 + 24, 1e-3);
  for (std::size_t i = 0; i < hollow.faces.size(); ++i) {
    RawMesh flawed = hollow;
    std::swap(flawed.faces[i].a, flawed.faces[i].b);
    EXPECT_EQ(measured(flawed).volume, 0);
    flawed.faces.erase(flawed.faces.begin() + i);
    EXPECT_EQ(measured(flawed).volume, 0);
  }
  EXPECT_EQ(measured({{{0, 0, 1}, {1, 0, 0.3}, {0, 1, 0}}, {{0, 1, 2}, {0, 2, 1}}}).volume, 0);
}

}  // namespace
}  // namespace shapedex::testing
