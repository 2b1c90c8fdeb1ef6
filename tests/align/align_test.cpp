#include "host/align/align.h"

#include <gmock/gmock.h>

#include <numbers>

#include "kernels/contexts/sampling.h"
#include "tools/shapes/copies.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/families.h"

namespace shapedex::align {
namespace {

using shapes::Random;
using std::numbers::pi;

Surface surface_of(const RawMesh& mesh) { return Surface(prepare(mesh)); }

// The farthest that any vertex lands from where it began, after the way out and the way back.
double round_trip_error(const Surface& original, const Similarity& out, const Similarity& back) {
  double error = 0;
  for (std::size_t i = 0; i < original.vertex_count(); ++i) {
    error = std::max(error, (back(out(original.vertex(i))) - original.vertex(i)).norm());
  }
  return error / original.rms_radius();
}

RawMesh shaken(const RawMesh& mesh, double amount, Random& random) {
  return shapes::mapped(mesh, [&](Vertex vertex) {
    for (double& coordinate : vertex) coordinate += random.between(-amount, amount);
    return vertex;
  });
}

RawMesh gear(std::uint32_t teeth) {
  RawMesh mesh;
  shapes::add_patch(mesh, 4 * teeth, 4, [=](double u, double v) {
    const auto corner = std::lround(4 * v) % 4;
    const double rim = std::lround(4 * teeth * u) % 4 < 2 ? 1 : 0.9;
    const double radius = corner == 1 || corner == 2 ? rim : 0.3;
    return Vertex{radius * std::cos(2 * pi * u), radius * std::sin(2 * pi * u),
                  corner < 2 ? 0 : 0.2};
  });
  return mesh;
}

RawMesh with_stud(RawMesh mesh, const Vertex& centre) {
  shapes::add_box(mesh, centre, {0.03, 0.03, 0.03}, 1);
  return mesh;
}

TEST(Surface, DistancesToABoxAreExactFarFromTheOrigin) {
  const Vector centre(1e6, -2e6, 3e6);
  const Vector half(1, 2, 3);
  RawMesh box;
  shapes::add_box(box, {centre.x(), centre.y(), centre.z()}, {2, 4, 6}, 8);
  const Surface surface = surface_of(box);
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const Vector p(random.between(-4, 4), random.between(-4, 4), random.between(-4, 4));
    const Vector beyond = p.cwiseAbs() - half;
    const double expected = beyond.maxCoeff() < 0 ? -beyond.maxCoeff() : beyond.cwiseMax(0).norm();
    const auto found = surface.nearest(centre + p, random.below(surface.face_count()));
    ASSERT_NEAR(found.distance, expected, 1e-6);
    ASSERT_NEAR((found.point - centre - p).norm(), expected, 1e-6);
  }
}

TEST(Surface, TheTreeFindsWhatTryingEveryFaceFinds) {
  Random random(2);
  for (const std::uint32_t faces : {1, 4, 5, 300}) {
    RawMesh soup;
    for (std::uint32_t i = 0; i < 3 * faces; ++i) {
      const double width = i % 2 == 0 ? 1 : 1e-4;
      soup.vertices.push_back(
          {random.between(-1, 1), random.between(-width, width), random.between(-width, width)});
      if (i % 3 == 2) soup.faces.push_back({i - 2, i - 1, i});
    }
    const Surface surface = surface_of(soup);
    for (int i = 0; i < 200; ++i) {
      const Vector p(random.between(-2, 2), random.between(-1, 1), random.between(-0.1, 0.1));
      double least = 1e9;
      for (std::uint32_t face = 0; face < faces; ++face) {
        const auto [a, b, c] = surface.corners(face);
        const Triangle triangle{vec3_of(a), vec3_of(b), vec3_of(c)};
        least = std::min(least, std::sqrt(squared_distance(vec3_of(p), triangle)));
      }
      ASSERT_NEAR(surface.nearest(p).distance, least, 1e-6);
      ASSERT_LE(surface.nearest(p, 0, 0.3).distance, std::max(least + 1e-6, 0.3));
    }
  }
}

TEST(Align, RecoversTheTransformOfAnAsymmetricShape) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const RawMesh mesh = shapes::blob(seed, 500);
    const Similarity out = shapes::random_similarity(random, 1, seed % 2 == 1);
    const Surface original = surface_of(mesh);
    const Alignment fit =
        *align(original, surface_of(shapes::transformed_and_shuffled(mesh, out, random)));
    EXPECT_LT(round_trip_error(original, out, fit.transform), 1e-5) << seed;
    EXPECT_LT(fit.largest, 1e-5);
  }
}

TEST(Align, LaysSymmetricPartsOnTheirMirroredCopiesWithoutAMirror) {
  Random random(3);
  std::vector<RawMesh> parts{shapes::box({1, 1, 1}, 1),
                             shapes::box({1, 1, 3}, 2),
                             shapes::sphere(12),
                             shapes::plate(1, 1, 1),
                             gear(7),
                             gear(90)};
  for (const RawMesh& part : parts) {
    const Similarity out = shapes::random_similarity(random, 1, true);
    const Alignment fit =
        *align(surface_of(part), surface_of(shapes::transformed_and_shuffled(part, out, random)));
    EXPECT_LT(fit.largest, 2e-5) << &part - parts.data();
    EXPECT_FALSE(fit.transform.mirrors()) << &part - parts.data();
    EXPECT_NEAR(fit.transform.scale * out.scale, 1, 1e-5);
  }
}

TEST(Align, FitsNoisyCopiesOfEveryFamily) {
  Random random(4);
  for (const shapes::Family& family : shapes::families()) {
    const RawMesh mesh = family.make(random, 800);
    const Surface original = surface_of(mesh);
    const double noise = 2e-3 * original.rms_radius();
    const Similarity out = shapes::random_similarity(random, 1, random.below(2) == 0);
    const Surface copy =
        surface_of(shapes::transformed_and_shuffled(shaken(mesh, noise, random), out, random));
    const auto fit =
        align(original, copy, {.good_enough = 3 * noise, .max_start_distance = 30 * noise});
    ASSERT_TRUE(fit) << family.name;
    EXPECT_LT(fit->largest, 3 * noise) << family.name;
  }
}

TEST(Align, ASmallFeatureSettlesTheTurnOfANoisySymmetricPart) {
  const std::array parts{with_stud(gear(20), {0.6, 0.1, 0.215}),
                         with_stud(shapes::box({2, 2, 2}, 3), {0.6, 0.1, 1.015}),
                         with_stud(shapes::sphere(40), {0.56, 0, 0.78})};
  Random random(5);
  for (int i = 0; i < 6; ++i) {
    const RawMesh& part = parts[i % parts.size()];
    const Similarity out = shapes::random_similarity(random, 1, false);
    const Surface copy =
        surface_of(shapes::transformed_and_shuffled(shaken(part, 2e-3, random), out, random));
    const Alignment fit = *align(surface_of(part), copy, {.good_enough = 0.01});
    const Vector stud(part.vertices.back().data());
    EXPECT_LT(surface_of(part).nearest(fit.transform(out(stud))).distance, 0.01) << i;
    EXPECT_LT(fit.largest, 0.01) << i;
  }
}

TEST(AreaSamples, LieOnTheirFaces) {
  const PreparedMesh mesh = prepare(shapes::blob(1, 60));
  std::vector<kernels::Face> faces;
  const auto points = kernels::contexts::sample_by_area(mesh.view(), 100, 1, &faces);
  ASSERT_EQ(faces.size(), 100);
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const Triangle face = kernels::math::triangle_at<double>(mesh.vertices.data(), faces[i]);
    EXPECT_LT(squared_distance(vec3_of(vector_of(points[i])), face), 1e-12) << i;
  }
}

TEST(Align, KeepsToTheHandAndScaleAskedFor) {
  Random random(6);
  const RawMesh mesh = shapes::blob(1, 500);
  const Similarity out = shapes::random_similarity(random, 1, true);
  const Surface original = surface_of(mesh);
  const Surface copy = surface_of(shapes::transformed_and_shuffled(mesh, out, random));

  const Alignment same = *align(original, copy, {.may_mirror = false});
  EXPECT_FALSE(same.transform.mirrors());
  EXPECT_GT(same.largest, 0.01);
  EXPECT_TRUE(align(original, copy)->transform.mirrors());

  const double scale = 1.05 / out.scale;
  const Alignment held = *align(original, copy, {.scale = scale});
  EXPECT_DOUBLE_EQ(held.transform.scale, scale);
  EXPECT_GT(held.rms, 0.02 * original.rms_radius());
}

TEST(Align, RefinesTheCallersStartFirst) {
  const Surface cube = surface_of(shapes::box({1, 1, 1}, 1));
  const auto turn = [](double angle) { return Eigen::AngleAxisd(angle, Vector::UnitZ()).matrix(); };
  const Similarity rough{turn(pi / 2 + 0.2), 1.1, {0.05, 0, -0.05}};
  const Alignment fit = *align(cube, cube, {.starts = {&rough, 1}});
  EXPECT_LT((fit.transform.matrix() - Similarity{turn(pi / 2)}.matrix()).norm(), 1e-5);
}

TEST(Align, UnlikeShapesNeitherCollapseNorPass) {
  const Surface ball = surface_of(shapes::sphere(16));
  const Surface rod = surface_of(shapes::box({0.5, 0.5, 4}, 2));
  EXPECT_GT(align(ball, rod)->transform.scale, 0.3);
  EXPECT_FALSE(align(ball, rod, {.max_start_distance = 0.05}));
  EXPECT_GT(align(surface_of(gear(20)), surface_of(gear(21)))->largest, 0.03);
}

}  // namespace
}  // namespace shapedex::align
