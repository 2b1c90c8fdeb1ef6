// Point clouds as discs.
#include <numbers>

#include "shapedex/arrays.h"
#include "tests/scans/simulated.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

shapes::Points on_unit_sphere(std::size_t count) {
  shapes::Random random(1);
  shapes::Points points;
  while (points.size() < count) points.push_back(shapes::random_direction(random));
  return points;
}

TEST(Cloud, HasItsSurfacesAreaAndNoiseWhateverItsDensityAndStrays) {
  for (const std::size_t count : {8'000, 400'000}) {
    shapes::Points points = on_unit_sphere(count);
    std::size_t number = 0;
    std::erase_if(points, [&](const Vector& point) { return point.z() > 0 && number++ % 8 != 0; });
    shapes::Random random(2);
    const Mesh cloud = Mesh::from_points(values_of(shapes::measured(points, 0.004, 0.01, random)));
    EXPECT_EQ(cloud.info().triangles, 0);
    EXPECT_EQ(cloud.info().points, points.size() + points.size() / 100);
    EXPECT_NEAR(cloud.info().area, 4 * std::numbers::pi, 1.6) << count;
    EXPECT_THAT(cloud.info().extent, ::testing::Each(::testing::DoubleNear(2, 0.15))) << count;
    EXPECT_NEAR(cloud.prepared().noise * cloud.prepared().unit, 0.004, 0.0012) << count;
  }
}

TEST(Cloud, PassesOverMissingRepeatedAndDistantPoints) {
  shapes::Points points = on_unit_sphere(3000);
  for (Vector& point : points) point += Vector(5e6, 0, 9);
  const double area = Mesh::from_points(values_of(points)).info().area;
  points.resize(6000, Vector::Zero());
  points.resize(7000, Vector::Constant(NAN));
  points.emplace_back(1e300, 0, 0);
  EXPECT_NEAR(Mesh::from_points(values_of(points)).info().area, area, 0.01 * area);
}

TEST(Cloud, NeedsEnoughPointsOnASurface) {
  const auto reading = [](const shapes::Points& points) {
    return [values = values_of(points)] { Mesh::from_points(values); };
  };
  EXPECT_THAT(reading(on_unit_sphere(31)), throws<DataError>("at least 32"));
  EXPECT_THAT(reading(shapes::Points(100, Vector::Ones())), throws<DataError>("distinct"));
  shapes::Points line;
  for (int i = 0; i < 200; ++i) line.emplace_back(i, 2 * i, 3 * i);
  EXPECT_THAT(reading(line), throws<DataError>("on a surface"));
}

TEST(Cloud, OfAWholeModelFindsIt) {
  const Collection collection(24, 600);
  const Index index = collection.index();
  for (std::uint32_t model = 0; model < index.size(); model += 5) {
    const Mesh mesh(collection.path() / index.name(model));
    shapes::Random random(model);
    const double noise = 0.002 * Vector(mesh.info().extent.data()).norm();
    const shapes::Points points = shapes::measured(
        shapes::whole_surface(mesh.prepared(), 20'000, random), noise, 0.01, random);
    const Mesh cloud = Mesh::from_points(values_of(points, shapes::random_motion(9, random)));
    std::vector<Neighbor> found;
    query(index, {&cloud, 1}, {.k = 1},
          [&](std::size_t, auto some) { found.assign(some.begin(), some.end()); });
    EXPECT_EQ(found.at(0).model, model);
  }
}

TEST(Cloud, IsRefusedByRecipesThatNeedTriangles) {
  const std::array cloud{Mesh::from_points(values_of(on_unit_sphere(500)))};
  for (const char* preset : {"paper", "shape-context"}) {
    EXPECT_THAT([&] { describe(cloud, Recipe::preset(preset)); },
                throws<DataError>("needs triangles"));
  }
  EXPECT_NO_THROW(describe(cloud, Recipe::preset("visible")));
  EXPECT_THAT([&] { match(cloud[0], cloud[0]); }, throws<UsageError>("point cloud"));
}

}  // namespace
}  // namespace shapedex::testing
