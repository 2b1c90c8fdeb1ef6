// The generated shapes that projections are fitted to.
#include "tools/shapes/unrelated.h"

#include <gtest/gtest.h>

#include <set>

#include "host/io/file.h"
#include "tests/support/scratch_folder.h"
#include "tools/shapes/collection.h"

namespace shapedex::testing {
namespace {

TEST(UnrelatedShapes, AreSoundAllDifferentAndOfAbout600Triangles) {
  constexpr std::size_t kShapes = 2000;
  std::size_t triangles = 0;
  std::set<double> areas;
  for (std::size_t seed = 0; seed < kShapes; ++seed) {
    shapes::Random random(seed);
    const RawMesh mesh = shapes::unrelated_shape(random);
    const auto corner = [&](std::uint32_t i) { return shapes::Point(mesh.vertices.at(i).data()); };
    double area = 0;
    for (const auto [a, b, c] : mesh.faces)
      area += (corner(b) - corner(a)).cross(corner(c) - corner(a)).norm() / 2;
    ASSERT_TRUE(area > 0.01 && area < 1000) << "seed " << seed << " has area " << area;
    areas.insert(area);
    triangles += mesh.faces.size();
  }
  EXPECT_EQ(areas.size(), kShapes);
  EXPECT_NEAR(static_cast<double>(triangles) / kShapes, 600, 60);
}

TEST(UnrelatedShapes, AModelDependsOnlyOnTheSeedAndItsNumber) {
  const ScratchFolder folder;
  shapes::write_unrelated(folder / "few", 3, 7);
  shapes::write_unrelated(folder / "more", 1001, 7);
  shapes::write_unrelated(folder / "other", 3, 8);
  const auto third_of = [&](const char* name) {
    return read_file(folder / name / "0000/0000002.stl");
  };
  EXPECT_EQ(third_of("few"), third_of("more"));
  EXPECT_NE(third_of("few"), third_of("other"));
  EXPECT_TRUE(std::filesystem::exists(folder / "more/0001/0001000.stl"));
}

}  // namespace
}  // namespace shapedex::testing
