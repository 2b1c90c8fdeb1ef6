// Changes that leave a shape alone move each of the paper's channels by at most 0.01.
#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

using namespace shapes;

void expect_invariance(kernels::Backend& backend, const RawMesh& mesh, std::uint64_t seed) {
  shapes::Random random(seed);
  const Vertex shift{random.between(-9, 9), random.between(-9, 9), random.between(-9, 9)};
  const auto moved = [&](const RawMesh& from, double times) {
    return mapped(from, [&](const Vertex& p) {
      return Vertex{p[0] + times * shift[0], p[1] + times * shift[1], p[2] + times * shift[2]};
    });
  };
  const double factor = std::exp(random.between(-9, 9));
  const RawMesh scaled = mapped(mesh, [&](const Vertex& p) {
    return Vertex{factor * p[0], factor * p[1], factor * p[2]};
  });
  const std::vector<std::pair<const char*, RawMesh>> copies{
      {"original", mesh},
      {"moved far", moved(rotated(mesh, random), 1e6)},
      {"scaled", scaled},
      {"rotated", rotated(mesh, random)},
      {"mirrored", mirrored(mesh)},
      {"reordered", reordered(mesh, random)},
      {"unwelded", unwelded(mesh)},
      {"rewound", rewound(mesh, random)},
      {"all, as float32",
       as_float32(moved(
           rotated(reordered(rewound(unwelded(mirrored(mesh)), random), random), random), 1))}};

  std::vector<RawMesh> meshes;
  for (const auto& copy : copies) meshes.push_back(copy.second);
  const auto described = backend.describe(Batch(meshes).views, paper().grids());
  for (std::size_t c = 0; c < 3; ++c) {
    const auto original = kernels::to_fixed_point(described[0].sums[c]);
    for (std::size_t i = 1; i < copies.size(); ++i) {
      const double steps =
          kernels::reference::invariant_l1(histogram(paper(), c).symmetry(), original.data(),
                                           kernels::to_fixed_point(described[i].sums[c]).data());
      EXPECT_LE(steps * histogram(paper(), c).unit(), 0.01)
          << copies[i].first << ", channel " << c << ", seed " << seed;
    }
  }
}

TEST_P(Backend, SmoothShapesAreInvariant) {
  for (const std::uint64_t seed : {1, 2})
    expect_invariance(*backend, shapes::blob(seed, 300 * seed), seed);
}

TEST_P(Backend, FlatPlatesAreInvariant) {
  for (const std::uint32_t cells : {1, 12})
    expect_invariance(*backend, shapes::plate(3, 1.3, cells), cells);
}

TEST_P(Backend, BoxesAreInvariant) {
  for (const std::uint32_t cells : {1, 16})
    expect_invariance(*backend, shapes::box({3, 2, 1}, cells), cells);
}

TEST_P(Backend, PlanesThatCrossAtTheCentreAreInvariant) {
  RawMesh cross;
  shapes::add_patch(cross, 6, 6, [](double u, double v) {
    return Vertex{3 * u - 1.5, 2 * v - 1, 0};
  });
  shapes::add_patch(cross, 6, 6, [](double u, double v) {
    return Vertex{3 * u - 1.5, 0, v - 0.5};
  });
  expect_invariance(*backend, cross, 1);
}

}  // namespace
}  // namespace shapedex::testing
