// A flaw that cannot change the surface is passed over, and one that can is not.
#include <cmath>

#include "tests/mesh/boxes.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

std::string binary_stl(const RawMesh& mesh, std::string count = "") {
  if (count.empty())
    count = bytes_of<std::uint32_t>({static_cast<std::uint32_t>(mesh.faces.size())});
  std::string bytes = std::string(80, ' ') + count;
  for (const auto& [a, b, c] : mesh.faces) {
    std::vector<float> numbers(3);
    for (const std::uint32_t corner : {a, b, c}) {
      for (const double coordinate : mesh.vertices[corner])
        numbers.push_back(static_cast<float>(coordinate));
    }
    bytes += bytes_of(numbers) + std::string(2, '\0');
  }
  return bytes;
}

RawMesh brick() { return box({0, 0, 0}, {1, 2, 3}); }
auto is_the_brick() { return has_shape(22, 1, 2, 3); }

TEST(Flaws, AVertexThatNoFaceUsesMayBeAnything) {
  for (const std::string bad : {"nan nan nan", "0 -inf 0", "1e300 0 0", "-1.#IND00 1.#QNAN 0"}) {
    EXPECT_THAT(parse("m.off", "OFF\n4 1 0\n" + bad + "\n0 0 0\n2 0 0\n0 3 0\n3 1 2 3\n"),
                has_shape(3, 2, 3, 0))
        << bad;
    EXPECT_THAT(parse("m.obj", "v " + bad + "\nv 0 0 0\nv 2 0 0\nv 0 3 0\nf 2 3 4\n"),
                has_shape(3, 2, 3, 0))
        << bad;
  }
}

TEST(Flaws, AStrayNanTriangleIsDroppedOnlyBesideAClosedSurface) {
  RawMesh mesh = brick();
  mesh.vertices.push_back({NAN, NAN, NAN});
  mesh.faces.push_back({8, 8, 8});
  EXPECT_THAT(parse("m.stl", binary_stl(mesh)), is_the_brick());
  mesh.faces[3].a = 8;
  EXPECT_THAT(refusal("m.stl", binary_stl(mesh)), HasSubstr("triangle 3 is not finite"));
  EXPECT_THAT(refusal("m.stl", binary_stl(joined(brick(), box({NAN, 0, 0}, {NAN, 1, 1})))),
              HasSubstr("triangle 12 is not finite"));
  const std::string stray =
      "facet normal 0 0 0\nouter loop\nvertex nan 0 0\nvertex 0 0 0\nvertex 1 1 1\nendloop\n"
      "endfacet\nendsolid";
  EXPECT_THAT(parse("m.stl", replaced(sample("ascii.stl"), "endsolid", stray)), is_the_solid());
}

TEST(Flaws, AnStlWithoutItsCountOrEndMustBeClosed) {
  RawMesh cut_short = brick();
  cut_short.faces.pop_back();
  for (const std::string count : {"    ", "\xFF\xFF\xFF\xFF", "\xEF\xBE\xAD\xDE"}) {
    EXPECT_THAT(parse("m.stl", binary_stl(brick(), count)), is_the_brick());
    EXPECT_THAT(refusal("m.stl", binary_stl(cut_short, count)), HasSubstr("truncated"));
  }
  EXPECT_THAT(refusal("m.stl", binary_stl(brick(), bytes_of<std::uint32_t>({24}))),
              HasSubstr("truncated"));
  const std::string text = sample("ascii.stl");
  EXPECT_THAT(parse("m.stl", text.substr(0, text.find("endsolid"))), is_the_solid());
  EXPECT_THAT(refusal("m.stl", text.substr(0, text.rfind("facet normal"))), HasSubstr("truncated"));
}

TEST(Flaws, OddJsonMattersOnlyWhereItIsUsed) {
  const std::string gltf = sample("../cases/big_integer.gltf");
  const auto with_extras = [&](const std::string& value) {
    return R"({"extras": {"a": )" + value + "}," + gltf.substr(gltf.find('{') + 1);
  };
  for (const char* odd :
       {"1e999", "[NaN, -Infinity, nan, -1.#IND]", "007", R"("\ud83d \ud83d\ude00")",
        R"("C:\users\\x")", "\"W\xFCrfel\"", "\"a\tb\nc\""}) {
    EXPECT_NEAR(parse("m.gltf", with_extras(odd)).area, 2800, 1e-6) << odd;
  }
  EXPECT_THAT(refusal("m.gltf", with_extras("[1 2]")), HasSubstr("damaged"));
  EXPECT_THAT(refusal("m.gltf", replaced(gltf, R"("mesh")", R"("scale": [NaN, 1, 1], "mesh")")),
              HasSubstr("scale is not 3 numbers"));
  for (std::size_t size = 0; size <= gltf.rfind('}'); ++size)
    EXPECT_THROW(parse("m.gltf", gltf.substr(0, size)), DataError) << size;
}

TEST(Drawings, AreNotCalledPointClouds) {
  const auto dxf = [](const std::string& entities) {
    return replaced("0 SECTION 2 ENTITIES " + entities + " 0 ENDSEC 0 EOF ", " ", "\n");
  };
  for (const auto& [name, bytes] : {
           std::pair<std::string, std::string>{"m.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n"},
           {"m.off", "OFF\n2 1 0\n0 0 0\n1 0 0\n2 0 1\n"},
           {"m.ply", replaced(sample("../cases/unused_nan.ply"), "element face", "element edge")},
           {"m.gltf", replaced(sample("../cases/big_integer.gltf"), R"("attributes")",
                               R"("mode": 1, "attributes")")},
           {"m.dxf", dxf("0 LINE 10 0 20 0 11 1 21 1")},
           {"m.dxf", dxf("0 CIRCLE 10 0 20 0 40 1 0 INSERT 2 b 50 90")},
       }) {
    EXPECT_THAT(refusal(name, bytes), HasSubstr("it is a drawing")) << bytes;
  }
}

}  // namespace
}  // namespace shapedex::testing
