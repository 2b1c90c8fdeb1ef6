// The visible surface: agreement with float64, and what it is and is not blind to.
#include <tbb/task_arena.h>

#include <numbers>
#include <numeric>

#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"
#include "tools/shapes/parts.h"

namespace shapedex::testing {
namespace {

using namespace shapes;

// The distance of each mesh from the first, channel by channel.
std::vector<std::vector<double>> distances_from_first(kernels::Backend& backend,
                                                      std::vector<RawMesh> meshes) {
  const Encoder encoder(small_visible_recipe());
  const auto described = backend.describe(Batch(std::move(meshes)).views, encoder.grids());
  std::vector<std::vector<double>> distances(described.size());
  for (std::size_t i = 0; i < described.size(); ++i) {
    for (std::size_t c = 0; c < encoder.grids().size(); ++c) {
      kernels::Symmetry one_pose = histogram(encoder, c).symmetry();
      one_pose.poses = 1;
      const auto a = histogram(encoder, c).shares(described[0].sums[c]);
      const auto b = histogram(encoder, c).shares(described[i].sums[c]);
      double worst = 0;
      for (std::size_t at = 0; at < a.size(); at += one_pose.bins)
        worst = std::max(worst, kernels::reference::invariant_l1(one_pose, &a[at], &b[at]));
      distances[i].push_back(worst);
    }
  }
  return distances;
}

void expect_all_alike(kernels::Backend& backend, std::vector<RawMesh> meshes) {
  const auto distances = distances_from_first(backend, std::move(meshes));
  for (std::size_t i = 1; i < distances.size(); ++i)
    EXPECT_THAT(distances[i], ::testing::Each(::testing::Lt(0.004))) << "copy " << i;
}

// A ribbon along a helix.
RawMesh wire(double width, double turns) {
  RawMesh mesh;
  add_patch(mesh, 60, 1, [&](double u, double v) {
    const double angle = 2 * std::numbers::pi * turns * u;
    return Vertex{std::cos(angle), 0.7 * std::sin(angle), 3 * u + width * v};
  });
  return mesh;
}

// The twelve images of a triangle under the rotations of a tetrahedron.
RawMesh tetrahedral(const std::array<Vertex, 3>& triangle) {
  RawMesh mesh;
  for (std::uint32_t image = 0; image < 12; ++image) {
    const double x = image % 2 == 0 ? 1 : -1;
    const double y = image / 2 % 2 == 0 ? 1 : -1;
    for (const Vertex& p : triangle) {
      const std::uint32_t k = image / 4;
      mesh.vertices.push_back({x * p[k], y * p[(k + 1) % 3], x * y * p[(k + 2) % 3]});
    }
    mesh.faces.push_back({3 * image, 3 * image + 1, 3 * image + 2});
  }
  return mesh;
}

// It differs from its mirror image.
RawMesh twisted_tetrahedron() {
  return tetrahedral({{{1, 0.1, 0.2}, {0.9, 0.8, 0.1}, {1, 0.4, 0.7}}});
}

// No frame suits its normals better than another.
RawMesh icosahedron() {
  using std::numbers::phi;
  RawMesh mesh = tetrahedral({{{0, 1, phi}, {0, -1, phi}, {phi, 0, 1}}});
  for (const double x : {-1, 1}) {
    for (const double y : {-1, 1}) {
      for (const double z : {-1, 1}) {
        const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
        mesh.vertices.insert(mesh.vertices.end(),
                             {{0, y, z * phi}, {x, y * phi, 0}, {x * phi, 0, z}});
        mesh.faces.push_back({first, first + 1, first + 2});
      }
    }
  }
  return mesh;
}

TEST_P(Backend, VisibleDescriptorsMatchFloat64BesideThoseOfTriangles) {
  Recipe recipe = small_visible_recipe();
  recipe.channels.insert(recipe.channels.begin() + 1, small_recipe().channels[0]);
  const Encoder encoder(recipe);
  RawMesh with_speck = blob(3, 100);
  add_box(with_speck, {900, 400, -700}, {1e-3, 1e-3, 1e-3}, 1);
  const Batch batch({blob(1, 1100),
                     {{{0, 0, 0}, {1, 0, 0}, {0.2, 0.6, 0}}, {{0, 1, 2}}},
                     wire(1e-4, 2),
                     with_speck});
  const auto expected =
      kernels::reference::direct_backend()->describe(batch.views, encoder.grids());
  const auto found = backend->describe(batch.views, encoder.grids());
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (std::size_t c = 0; c < encoder.grids().size(); ++c) {
      ASSERT_EQ(found[i].sums[c].size(), expected[i].sums[c].size());
      EXPECT_LT(kernels::density_l1(found[i].sums[c], expected[i].sums[c]), 2e-3) << i << " " << c;
    }
  }
}

// CUDA draws a mesh in pieces from 16,385 faces on, and with fewer lanes to a face as they shrink.
TEST_P(Backend, TheVisibleSurfaceOfALargeMeshIsThatOfASmallOne) {
  expect_all_alike(*backend, {box({3, 2, 1}, 1), box({3, 2, 1}, 14), box({3, 2, 1}, 38)});
}

TEST_P(Backend, VisibleSourcesOfASphereAreWhatGeometrySays) {
  const kernels::Sources sources = backend->visible_sources(Batch({sphere(32)}).views)[0][0];
  const auto mean = [&](const std::function<double(std::size_t)>& value) {
    double sum = 0;
    for (std::size_t k = 0; k < sources.size(); ++k)
      sum += sources.columns[kernels::kWeight][k] * value(k);
    return sum;
  };
  const auto outwards = [&](kernels::Column first, std::size_t k) {
    double dot = 0;
    for (int i = 0; i < 3; ++i)
      dot += sources.columns[first + i][k] * sources.columns[kernels::kPX + i][k];
    return dot;
  };
  EXPECT_NEAR(mean([](std::size_t) { return 1; }), 1, 1e-5);
  EXPECT_NEAR(mean([&](std::size_t k) { return sources.columns[kernels::kR][k]; }), 1, 1e-3);
  EXPECT_GT(mean([&](std::size_t k) { return outwards(kernels::kNhatX, k); }), 0.99);
  // A chord's mean length is 4/3 of the radius, and the silhouette's area is pi.
  EXPECT_NEAR(
      mean([&](std::size_t k) { return std::pow(sources.columns[kernels::kThickness][k], 2); }),
      4 / (3 * std::sqrt(std::numbers::pi)), 0.04);
  EXPECT_GT(mean([&](std::size_t k) { return sources.columns[kernels::kConvexity][k]; }), 0);
  EXPECT_LT(mean([&](std::size_t k) { return sources.columns[kernels::kInterior][k]; }),
            0.032);  // A pixel.
  for (std::size_t k = 0; k < sources.size(); ++k) {
    if (sources.columns[kernels::kOutlineWeight][k] == 0) continue;
    EXPECT_GT(outwards(kernels::kOutlineX, k), 0.5) << k;
  }
}

TEST_P(Backend, TheVisibleSurfaceIgnoresMeshingAndPlacement) {
  Random random(1);
  for (const RawMesh& mesh : {blob(1, 150), box({3, 2, 1}, 1), wire(1e-3, 2)}) {
    const RawMesh recut = reordered(rewound(quartered(mesh), random), random);
    expect_all_alike(*backend, {mesh, recut, as_float32(rotated(mirrored(recut), random))});
  }
}

TEST_P(Backend, PartsWithoutPrincipalAxesGetTheSamePosesInAnyRotation) {
  Random random(2);
  for (const RawMesh& part :
       {gear(21, 0.3, 0.4), gear(97, 0.3, 0.4), icosahedron(), twisted_tetrahedron(),
        nut(6, 0.6, 1), flange(5, 0.5, 0.3, 0.2), drilled_cube(0.3, 0.3)}) {
    expect_all_alike(*backend, {part, as_float32(rotated(part, random))});
  }
}

TEST_P(Backend, AStraySpeckOrLineHardlyCounts) {
  Random random(3);
  const RawMesh clean = blob(1, 150);
  RawMesh with_speck = clean;
  add_box(with_speck, {7, -9, 5}, {1e-3, 1e-3, 1e-3}, 1);
  RawMesh with_line = clean;
  const auto first = static_cast<std::uint32_t>(clean.vertices.size());
  with_line.vertices.insert(with_line.vertices.end(), {{0, 0, 0}, {0, 0, 1}, {0, 0, 3}});
  with_line.faces.push_back({first, first + 1, first + 2});
  const auto distances =
      distances_from_first(*backend, {clean, with_speck, as_float32(rotated(with_line, random))});
  EXPECT_THAT(distances[1], ::testing::Each(::testing::Lt(0.03)));
  EXPECT_THAT(distances[2], ::testing::Each(::testing::Lt(0.004)));
}

TEST_P(Backend, AWireCountsHoweverThinItIs) {
  const auto distances =
      distances_from_first(*backend, {wire(3e-5, 2), wire(1e-3, 2), wire(3e-5, 1)});
  EXPECT_LT(distances[1][0], 0.05);
  EXPECT_GT(distances[2][0], 0.15);
}

TEST_P(Backend, WhatIsSealedInsideCounts) {
  const auto in_thick_box = [](const Vertex& sides) {
    RawMesh mesh = box({3, 2.5, 2}, 1);
    add_box(mesh, {}, {2.8, 2.3, 1.8}, 1);
    add_box(mesh, {}, sides, 1);
    return mesh;
  };
  const auto distances =
      distances_from_first(*backend, {in_thick_box({1, 0.3, 0.3}), in_thick_box({0.3, 1, 0.3})});
  EXPECT_LT(distances[1][0], 0.01);  // The inside has a small say in the size of the pixels.
  EXPECT_GT(distances[1].back(), 0.01);
}

TEST_P(Backend, SpecksBetweenTheRowsGiveFiniteSums) {
  RawMesh specks;
  for (const double x : {-1, 1}) add_box(specks, {x, 0, 0}, {1e-6, 1e-6, 1e-6}, 1);
  const Encoder encoder(small_visible_recipe());
  const Batch batch({specks, box({1e-30, 2e-30, 3e-30}, 1), specks});
  for (const auto& description : backend->describe(batch.views, encoder.grids())) {
    for (const auto& sums : description.sums)
      EXPECT_THAT(sums, ::testing::Each(::testing::AllOf(::testing::Ge(0), ::testing::Le(4))));
  }
}

TEST_P(Backend, TheVisibleSurfaceGivesTheSameBitsInAnyBatchOnAnyThreads) {
  const Encoder encoder(small_visible_recipe());
  const Batch batch({gear(12, 0.3, 0.5), blob(2, 70000)});
  const auto together = backend->describe(batch.views, encoder.grids());
  for (std::size_t i = 0; i < together.size(); ++i) {
    const auto alone = tbb::task_arena(1).execute([&] {
      return backend->describe({&batch.views[i], 1}, encoder.grids());
    });
    EXPECT_EQ(alone[0].sums, together[i].sums) << i;
  }
}

}  // namespace
}  // namespace shapedex::testing
