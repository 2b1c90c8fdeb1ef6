// Laying a scan on its model, and finding its wear.
#include "tests/scans/simulated.h"
#include "tests/support/scratch_folder.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

using shapes::mesh_of;

TEST(PartialMatch, LaysAViewOnItsModelWithinTheNoise) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Vector direction(seed % 2 == 0 ? 0.5 : -0.6, 0.4, seed > 2 ? 0.7 : -0.7);
    const Simulated scan(view_of(block(), direction.normalized()), 1, seed);
    const ScanFit fit = match_partial(mesh_of(block()), scan.cloud());
    EXPECT_LT(scan.error_of(fit.transform), kScanNoise) << seed;
    EXPECT_TRUE(fit.fits);
    EXPECT_GT(fit.explained, 0.99);
    EXPECT_NEAR(fit.residual, kScanNoise, 0.01);
    EXPECT_EQ(fit.scale, 1);
  }
}

TEST(PartialMatch, TakesACloseUpAndAMesh) {
  shapes::Points corner = view_of(block());
  std::erase_if(corner, [](const Vector& point) { return point.x() < 33; });
  const Simulated scan(corner);
  EXPECT_LT(scan.error_of(match_partial(mesh_of(block()), scan.cloud()).transform), 3 * kScanNoise);

  RawMesh top = block();
  std::erase_if(top.faces, [&](kernels::Face face) {
    return top.vertices[face.a][2] + top.vertices[face.b][2] + top.vertices[face.c][2] == 0;
  });
  shapes::Random random(1);
  const ScanFit fit = match_partial(mesh_of(block()), mesh_of(shapes::rotated(top, random)));
  EXPECT_GT(fit.explained, 0.9999);
  EXPECT_LT(fit.residual, 1e-3);
}

TEST(PartialMatch, KeepsTheScaleUnlessItIsUnknown) {
  const Simulated in_metres(view_of(block()), 0.001);
  const Mesh model = mesh_of(block());
  EXPECT_LT(in_metres.error_of(
                match_partial(model, in_metres.cloud(), {.scan_metres_per_unit = 1}).transform),
            kScanNoise);
  // Taken for millimetres it is a speck, which lies within its noise of no face.
  EXPECT_FALSE(match_partial(model, in_metres.cloud()).fits);

  const Simulated larger(view_of(block()), 1.3);
  EXPECT_FALSE(match_partial(model, larger.cloud()).fits);
  const ScanFit fit = match_partial(model, larger.cloud(), {.unknown_scale = true});
  EXPECT_NEAR(fit.scale, 1 / 1.3, 1e-3);
  EXPECT_LT(larger.error_of(fit.transform), 2 * kScanNoise);
  EXPECT_THROW(match_partial(model, model, {.tolerance = -1}), UsageError);
}

TEST(PartialMatch, RemovesATableButNotThePartsOwnFace) {
  const Mesh model = mesh_of(block());
  const Simulated on_table(
      shapes::single_view(shapes::on_table(model.prepared(), Vector::UnitZ()), kFromAbove, 400));
  EXPECT_FALSE(match_partial(model, on_table.cloud()).fits);
  const ScanFit fit = match_partial(model, on_table.cloud(), {.remove_table = true});
  EXPECT_TRUE(fit.fits);
  EXPECT_LT(on_table.error_of(fit.transform), 2 * kScanNoise);

  const Mesh alone = Simulated(view_of(block())).cloud();
  std::string note;
  EXPECT_EQ(match_partial(model, alone, {.remove_table = true},
                          {.note = [&](std::string_view text) { note += text; }})
                .transform,
            match_partial(model, alone).transform);
  EXPECT_THAT(note, ::testing::HasSubstr("no table"));
}

TEST(ScanDiff, WhatWasNotSeenIsNoChange) {
  const Diff found = diff(mesh_of(block()), Simulated(view_of(block())).cloud());
  EXPECT_THAT(found.regions, ::testing::IsEmpty());
  EXPECT_EQ(found.shared, 1);
  EXPECT_EQ(found.gap, 0);
}

TEST(ScanDiff, FindsADentAndALumpHoweverTheModelIsWound) {
  shapes::Points points = view_of(block());
  for (Vector& point : points) {
    if ((point - Vector(28, 10, 8)).norm() < 4) point.z() -= 0.25;
    if ((point - Vector(52, 10, 8)).norm() < 3) point.z() += 0.6;
  }
  shapes::Random random(1);
  const Diff found = diff(mesh_of(shapes::rewound(block(), random)), Simulated(points).cloud());
  ASSERT_EQ(found.regions.size(), 2);
  const auto& [lump, dent] = std::tie(found.regions[0], found.regions[1]);
  EXPECT_TRUE(lump.is_added);
  EXPECT_NEAR(lump.gap, 0.6, 0.08);
  EXPECT_NEAR(lump.place[0], 52, 0.5);
  EXPECT_FALSE(dent.is_added);
  EXPECT_NEAR(dent.gap, 0.25, 0.08);
  EXPECT_NEAR(dent.area, 50, 10);
  EXPECT_NEAR(std::ranges::min(found.surfaces[1].gaps), -dent.gap, 1e-6);
}

}  // namespace
}  // namespace shapedex::testing
