#include <cmath>

#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

std::string binary_with(std::size_t offset, const std::string& bytes) {
  return sample("BINARY_NAMED_SOLID.STL").replace(offset, bytes.size(), bytes);
}

std::string counting(std::uint32_t triangles) {
  return binary_with(80, bytes_of<std::uint32_t>({triangles}));
}

TEST(Stl, LooseTextReads) {
  const std::string text = sample("ascii.stl");
  for (const std::string& variant : {
           replaced(sample("two_solids.stl"), "\n", " "),
           replaced(text, "normal 0 0 0", "normal -1.#IND00 nan -1.#IND00"),
           replaced(text, " normal 0 0 0", ""),
           replaced(text, "end", "end "),
           replaced(text, " part", " a facet of part #2 \xE7\xAB\x8B"),
           replaced(text, "part", std::string("part\0\0\0", 7)),
           replaced(text, "solid part\nfacet", "solid\ncolor 1 0 0\nfacet"),
           "solid empty\nendsolid empty\n" + text + "Written by hand\n",
       }) {
    EXPECT_THAT(parse("m.stl", variant), is_the_solid()) << variant;
  }
}

TEST(Stl, BinaryReadsWithoutACountOrWithPadding) {
  EXPECT_THAT(parse("m.stl", counting(0)), is_the_solid());
  EXPECT_THAT(parse("m.stl", counting(44) + std::string(100, '\0')), is_the_solid());
  EXPECT_THAT(parse("m.stl", counting(44) + std::string(50, 'x')), is_the_solid());
  EXPECT_THAT(parse("m.stl", binary_with(84, bytes_of<float>({NAN}))), is_the_solid());
  EXPECT_THAT(parse("m.stl", binary_with(0, "\xFF\xFE")), is_the_solid());
  EXPECT_THAT(parse("m.stl", binary_with(0, "solid a\nfacet normal")), is_the_solid());
}

TEST(Stl, ErrorsGiveThePlaceAndTheCause) {
  EXPECT_THAT(refusal("m.stl", counting(4'000'000'000).substr(0, 84 + 50)),
              HasSubstr("promises 4000000000 triangles"));
  EXPECT_THAT(refusal("m.stl", counting(40)), HasSubstr("counts 40 triangles, but 4 more follow"));
  EXPECT_THAT(refusal("m.stl", binary_with(84 + 50 + 16, bytes_of<float>({INFINITY}))),
              HasSubstr("triangle 1 is not finite"));
  const std::string text = sample("ascii.stl");
  EXPECT_THAT(refusal("m.stl", replaced(text, "vertex 9 0 0\n", "")),
              HasSubstr("line 6: expected 'vertex', found 'endloop'"));
}

}  // namespace
}  // namespace shapedex::testing
