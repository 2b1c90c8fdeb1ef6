#include <tbb/task_arena.h>

#include <numeric>

#include "kernels/fixed_point.h"
#include "kernels/octahedron.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

RawMesh first_faces(RawMesh mesh, std::size_t count) {
  const auto& at = mesh.vertices;
  std::erase_if(mesh.faces, [&](kernels::Face f) {
    return at[f.a] == at[f.b] || at[f.b] == at[f.c] || at[f.c] == at[f.a];
  });
  mesh.faces.resize(std::min(count, mesh.faces.size()));
  return mesh;
}

// Sizes around a vector, a block and a chunk, and meshes whose pose is a tie.
Batch unequal_batch() {
  shapes::Random random(1);
  std::vector<RawMesh> meshes{shapes::box({1, 1, 1}, 1), shapes::plate(2, 1, 25),
                              shapes::sphere(12)};
  for (const std::size_t faces : {4097, 1, 17, 1025, 129})
    meshes.push_back(first_faces(shapes::rewound(shapes::blob(faces, faces + 300), random), faces));
  return Batch(meshes);
}

TEST_P(Backend, DescriptorsMatchFloat64OnAnUnequalBatch) {
  const Batch batch = unequal_batch();
  const auto expected =
      kernels::reference::direct_backend()->describe(batch.views, paper().grids());
  const auto found = backend->describe(batch.views, paper().grids());
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    SCOPED_TRACE(std::to_string(batch.views[i].faces.size()) + " faces");
    EXPECT_THAT(found[i].pose.centre, Pointwise(DoubleNear(1e-12), expected[i].pose.centre));
    EXPECT_THAT(found[i].pose.axes, Pointwise(DoubleNear(1e-9), expected[i].pose.axes));
    EXPECT_NEAR(found[i].pose.radius, expected[i].pose.radius, 1e-6);
    for (std::size_t c = 0; c < 3; ++c)
      EXPECT_LT(kernels::density_l1(found[i].sums[c], expected[i].sums[c]), 2e-4) << c;
  }
}

TEST_P(Backend, SurfacesGiveTheSourcesThatDescribingUses) {
  const Batch batch({shapes::blob(1, 4400), shapes::plate(2, 1, 9)});
  const auto surfaces = backend->surfaces(batch.views);
  const auto described = backend->describe(batch.views, paper().grids());
  EXPECT_EQ(surfaces[1].sources.size(), 2 * batch.views[1].faces.size());
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const auto& weights = surfaces[i].sources.columns[kernels::kWeight];
    EXPECT_NEAR(std::accumulate(weights.begin(), weights.end(), 0.0), 1, 1e-6);
    for (std::size_t c = 0; c < 3; ++c) {
      EXPECT_LT(kernels::density_l1(
                    backend->gaussian_sums({&surfaces[i].sources, 1}, paper().grids()[c])[0],
                    described[i].sums[c]),
                1e-5);
    }
  }
}

TEST_P(Backend, AMeshGivesTheSameBitsInAnyBatchOnAnyThreads) {
  const Encoder encoder(small_recipe());
  Batch batch({shapes::blob(1, 200), shapes::blob(2, 13000), shapes::plate(3, 1, 7)});
  const auto together = backend->describe(batch.views, encoder.grids());
  for (std::size_t i = 0; i < together.size(); ++i) {
    const auto alone = tbb::task_arena(1).execute([&] {
      return backend->describe({&batch.views[i], 1}, encoder.grids());
    });
    EXPECT_EQ(alone[0].sums, together[i].sums) << i;
    EXPECT_EQ(alone[0].pose.axes, together[i].pose.axes) << i;
  }
}

TEST_P(Backend, FlatTinyAndSymmetricMeshesGiveFiniteDescriptors) {
  const double h = std::sqrt(0.75);
  const Batch batch({{{{0, 0, 0}, {1, 0, 0}, {0.5, h, 0}}, {{0, 1, 2}}},
                     {{{0, 0, 0}, {1, 0, 0}, {0.3, 1e-5, 0}}, {{0, 1, 2}}},
                     {{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}},
                      {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}}},
                     shapes::plate(1, 1, 1),
                     shapes::plate(1, 1, 2),
                     shapes::box({1, 1, 1}, 2),
                     shapes::sphere(8),
                     shapes::box({1e-30, 2e-30, 3e-30}, 1),
                     shapes::box({1e30, 2e30, 3e30}, 1)});
  for (const auto& [pose, all_sums, codes] : backend->describe(batch.views, paper().grids())) {
    EXPECT_GT(pose.radius, 0);
    for (const auto& sums : all_sums) {
      EXPECT_THAT(sums, ::testing::Each(::testing::AllOf(::testing::Ge(0), ::testing::Le(1.0001))));
      EXPECT_GT(std::accumulate(sums.begin(), sums.end(), 0.0), 1e-20);
    }
  }
}

// The sources of a mesh in a transformed pose are its own, transformed.
TEST_P(Backend, EachTransformPermutesTheBinsWhenBandwidthsAreTied) {
  const kernels::Grid grid(
      {kernels::Axis::scalar(kernels::kR, 2, 0.2, 2, 0.4),
       kernels::Axis::direction(kernels::kRhatX, kernels::octahedral_directions(2),
                                {0.2, 0.2, 0.2}),
       kernels::Axis::direction(kernels::kNhatX, kernels::octahedral_directions(0),
                                {0.5, 0.5, 0.5})});
  const kernels::Symmetry symmetry = grid_symmetry(grid, kernels::kTransformCount);
  const kernels::Sources plain = backend->surfaces(Batch({shapes::blob(5, 24)}).views)[0].sources;
  std::vector<kernels::Sources> moved(kernels::kTransformCount, plain);
  for (std::size_t t = 0; t < moved.size(); ++t) {
    const auto& [axis, sign] = kernels::transforms()[t];
    for (const int first : {kernels::kRhatX, kernels::kNhatX}) {
      for (int i = 0; i < 3; ++i) {
        moved[t].columns[first + i] = plain.columns[first + axis[i]];
        for (float& value : moved[t].columns[first + i]) value *= static_cast<float>(sign[i]);
      }
    }
  }
  const auto sums = backend->gaussian_sums(moved, grid);
  for (std::size_t t = 0; t < moved.size(); ++t) {
    std::vector<double> permuted(grid.bins());
    for (std::size_t bin = 0; bin < grid.bins(); ++bin)
      permuted[symmetry.permutation(t)[bin]] = sums[0][bin];
    EXPECT_LT(kernels::density_l1(sums[t], permuted), 1e-5) << t;
    EXPECT_EQ(kernels::density_l1(sums[t], sums[0]) > 1e-2, t > 0) << t;
  }
}

}  // namespace
}  // namespace shapedex::testing
