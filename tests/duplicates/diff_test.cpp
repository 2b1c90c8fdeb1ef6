// Where two versions differ.
#include "shapedex/diff.h"

#include <fcntl.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "host/align/interrupt.h"
#include "host/duplicates/pair_check.h"
#include "host/io/file.h"
#include "tests/duplicates/library.h"
#include "tests/host/command.h"
#include "tools/shapes/drawn_parts.h"
#include "tools/shapes/public_mesh.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr Vertex kSides{80, 30, 4};
constexpr Hole kFixed{15, 9, 2.5};

Diff diff_turned(const RawMesh& a, const RawMesh& b, const DiffRequest& request = {}) {
  Random random(1);
  return diff(mesh_of(a), mesh_of(rotated(b, random)), request);
}

auto is_near(const Vertex& v, double error) {
  return ElementsAre(DoubleNear(v[0], error), DoubleNear(v[1], error), DoubleNear(v[2], error));
}

TEST(Diff, AnotherTessellationHasNoRegion) {
  const Diff found =
      diff_turned(holed_plate(kSides, {kFixed}, {12}), holed_plate(kSides, {kFixed}, {90}));
  EXPECT_THAT(found.regions, IsEmpty());
  EXPECT_EQ(found.shared, 1);
  EXPECT_NEAR(found.gap, 2.5 * (1 - std::cos(std::numbers::pi / 12)), 0.01);
}

TEST(Diff, AHoleIsRemovedOneWayAndAddedTheOther) {
  const RawMesh plain = holed_plate(kSides, {kFixed}, {24});
  const RawMesh drilled = holed_plate(kSides, {kFixed, {60, 20, 3}}, {64});
  for (const bool is_filled : {false, true}) {
    const Diff found = is_filled ? diff_turned(drilled, plain) : diff_turned(plain, drilled);
    ASSERT_EQ(found.regions.size(), 1);
    const DiffRegion& region = found.regions[0];
    EXPECT_EQ(region.is_added, is_filled);
    EXPECT_THAT(region.place, is_near({60, 20, 2}, 0.1));
    EXPECT_THAT(region.size, is_near({6, 6, 4}, 0.2));
    EXPECT_NEAR(region.gap, 3, 0.1);
    const double changed = std::numbers::pi * (2 * 3 * 3 + 6 * 4);
    EXPECT_NEAR(region.area, changed, 0.03 * changed);
    EXPECT_NEAR(1 - found.shared, changed / (2 * mesh_of(plain).info().area), 0.001);
  }
}

TEST(Diff, AMovedHoleIsFilledOnOneSideAndCutOnTheOther) {
  const Diff found = diff_turned(holed_plate(kSides, {kFixed, {60, 20, 3}}, {48}),
                                 holed_plate(kSides, {kFixed, {60.4, 20, 3}}, {48}));
  ASSERT_EQ(found.regions.size(), 2);
  for (const DiffRegion& region : found.regions) {
    EXPECT_EQ(region.is_added, region.place[0] < 60.2);
    EXPECT_NEAR(region.gap, 0.4, 0.02);
  }
}

TEST(Diff, APinholeInALargePanelIsFound) {
  const Diff found =
      diff_turned(holed_plate({1000, 600, 1}, {{100, 90, 8}}, {24}),
                  holed_plate({1000, 600, 1}, {{100, 90, 8}, {700, 333, 0.1}}, {24}));
  ASSERT_EQ(found.regions.size(), 1);
  EXPECT_THAT(found.regions[0].place, is_near({700, 333, 0.5}, 1));
}

// Least squares would lay it midway, or shrink it.
TEST(Diff, ALongerPartIsLaidRigidlyOnTheEndThatIsTheSame) {
  Random random(2);
  const RawMesh longer = holed_plate({92, 30, 4}, {kFixed}, {40});
  const RawMesh turned = rotated(longer, random);
  const Diff found = diff(mesh_of(holed_plate(kSides, {kFixed}, {24})), mesh_of(turned));
  EXPECT_EQ(found.scale, 1);
  EXPECT_NEAR(found.gap, 12, 0.01);
  ASSERT_EQ(found.regions.size(), 1);
  EXPECT_TRUE(found.regions[0].is_added);
  EXPECT_THAT(found.regions[0].size, is_near({12, 30, 4}, 0.1));
  for (std::size_t i = 0; i < longer.vertices.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto& [row, p] = std::tie(found.transform[axis], turned.vertices[i]);
      ASSERT_NEAR(row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3], longer.vertices[i][axis],
                  0.01);
    }
  }
}

TEST(Diff, ScalesAndMirrorsOnlyIfAsked) {
  const RawMesh left = bracket({10, 20, 35}, 4);
  const RawMesh other = scaled(mirrored(left), 1.2);
  const Diff rigid = diff_turned(left, other);
  EXPECT_TRUE(rigid.scale == 1 && !rigid.mirrored && !rigid.regions.empty());
  const Diff free = diff_turned(left, other, {.allow_scaled = true, .allow_mirrored = true});
  EXPECT_NEAR(free.scale, 1 / 1.2, 1e-5);
  EXPECT_TRUE(free.mirrored);
  EXPECT_THAT(free.regions, IsEmpty());
}

TEST(Diff, LengthsAreInMillimetres) {
  const Diff found =
      diff_turned(box({1, 2, 3}, 1), box({1, 2, 3.5}, 1), {.assumed_metres_per_unit = 0.0254});
  EXPECT_NEAR(found.gap, 12.7, 0.01);
  EXPECT_THAT(found.regions.at(0).size, is_near({25.4, 50.8, 12.7}, 0.5));
}

TEST(DiffCommand, PrintsTheRegionsAndWritesMeshesThatReadBack) {
  const Library library;
  const RawMesh drilled = holed_plate(kSides, {kFixed, {60, 20, 3}}, {64});
  library.add("old", holed_plate(kSides, {kFixed}, {24}));
  library.add("new", drilled);
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"diff", "m/old.off", "m/new.off"});
    return Command(library.path(), std::move(words)).wait();
  };
  const auto printed = nlohmann::json::parse(run({"--format", "json"}).out);
  EXPECT_NEAR(printed["gap"].get<double>(), 3, 0.1);
  EXPECT_NEAR(printed["transform"][0][0].get<double>(), 1, 1e-6);
  EXPECT_EQ(printed["regions"].at(0)["change"], "removed");
  EXPECT_THAT(run({}).out, HasSubstr("removed"));

  // B, and the two discs that only A has.
  const double area = mesh_of(drilled).info().area + 2 * std::numbers::pi * 9;
  for (const auto& [name, unit] : {std::pair{"d.ply", 1.0}, {"d.glb", 1e-3}}) {
    for (int repeat = 0; repeat < 2; ++repeat) ASSERT_EQ(run({"--coloured", name}).status, 0);
    EXPECT_NEAR(Mesh(library / name).info().area / unit / unit, area, 3);
    const File file(library / name, O_WRONLY);
    file.write_at(file.size() - 1, std::as_bytes(std::span("?")));
    EXPECT_EQ(run({"--coloured", name}).status, 2);
  }
  EXPECT_EQ(run({"--coloured", "d.stl"}).status, 2);
  EXPECT_EQ(run({"--allow", "changed"}).status, 2);
}

// In the steps that the loops count, so that no clock is involved.
std::size_t steps_to_check(const RawMesh& a, const RawMesh& b, std::size_t& longest_silence) {
  const std::array meshes{prepare(a), prepare(b)};
  const std::array signatures{duplicates::Signature(meshes[0]), duplicates::Signature(meshes[1])};
  const std::size_t start = align::Interruptible::steps();
  std::size_t last = start;
  const auto note = [&] {
    const std::size_t now = align::Interruptible::steps();
    longest_silence = std::max(longest_silence, now - std::exchange(last, now));
  };
  const align::Interruptible scope(note);
  const align::Surface first(meshes[0]);
  const align::Surface second(meshes[1]);
  EXPECT_EQ(duplicates::check_pair({first, signatures[0]}, {second, signatures[1]}, {}, true)
                .value()
                .kind,
            CopyKind::kSameGeometry);
  note();
  return last - start;
}

TEST(OnePair, AStackOfTrianglesIsNotQuadraticAndCanBeInterrupted) {
  Random random(3);
  std::size_t silence = 0;
  const auto steps_for = [&](std::uint32_t depth) {
    RawMesh stack;
    for (std::uint32_t i = 0; i < 3 * depth; ++i) {
      stack.vertices.push_back({random.between(0, 10), random.between(0, 7), random.between(0, 5)});
      if (i % 3 == 2) stack.faces.push_back({i - 2, i - 1, i});
    }
    return steps_to_check(stack, rotated(reordered(stack, random), random), silence);
  };
  const std::size_t shallow = steps_for(2000);
  const std::size_t deep = steps_for(16'000);
  EXPECT_LT(deep, 12 * shallow);
  EXPECT_LT(silence, deep / 20);
}

}  // namespace
}  // namespace shapedex::testing
