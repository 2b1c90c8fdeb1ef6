#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

const auto is_the_triangle = has_shape(3, 2, 3, 0);

TEST(Off, EveryKeywordOfTheSpecificationReads) {
  for (const char* text : {
           "3 1 0\n0 0 0\n2 0 0\n0 3 0\n3 0 1 2\n",
           "OFF 3 1\n0 0 0\n+2. 0 0\n0 3e0 -0\n3 0 1 2 255 0 0\n",
           "STCNOFF\n3 1 0\n0 0 0 0 0 1 1 1 1 1 0 0\n2 0 0 0 0 1\n0 3 0 0 0 1\n3 0 1 2\n",
           "NCOFF\n3 1 0\n0 0 0 0 0 1\n2 0 0 0 0 1\n0 3 0 0 0 1\n3 0 1 2\n",
           "4OFF\n3 1 0\n0 0 0 1\n4 0 0 2\n0 1.5 0 0.5\n3 0 1 2\n",
           "nOFF\n3\n3 1 0\n0 0 0\n2 0 0\n0 3 0\n3 0 1 2\n",
           "4nOFF 2\n3 1 0\n0 0 1\n4 0 2\n0 3 1\n3 0 1 2\n",
           "OFF\n3 3 1\n0 0 0\n2,0 0 0\n0 3 0\n1 0\n2 0 1\n3.0 0.0 1.0 2.0\n0 1\n",
       }) {
    EXPECT_THAT(parse("m.off", text), is_the_triangle) << text;
  }
}

TEST(Off, RecordsNeedNotBeLines) {
  EXPECT_THAT(parse("m.off", replaced(sample("clean.off"), "\n", " ")), is_the_solid());
  EXPECT_THAT(parse("m.off", replaced(sample("concave_12_gons.off"), " ", "\n")), is_the_solid());
  EXPECT_THAT(parse("m.off", "NOFF 3 1 0 0 0 0 0 0 1 2 0 0 0 0 1\n0 3 0 0 0 1 3 0 1 2"),
              is_the_triangle);
}

TEST(Off, BinaryReads) {
  constexpr std::uint32_t kTwo = 0x40000000;
  constexpr std::uint32_t kThree = 0x40400000;
  std::vector<std::uint32_t> words{3, 2, 0, 0, 0, 0,    kTwo, 0, 0, 0, kThree,
                                   0, 2, 0, 1, 1, kTwo, 3,    0, 1, 2, 0};
  for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  const std::string whole = "OFF BINARY # A comment\n" + bytes_of(words);
  EXPECT_THAT(parse("m.off", whole), is_the_triangle);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(parse("m.off", whole.substr(0, size)), DataError) << size;
  }
}

TEST(Off, ErrorsGiveTheLineAndTheCause) {
  const std::string good = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
  const auto with = [&](auto from, auto to) { return refusal("m.off", replaced(good, from, to)); };
  EXPECT_THAT(with("1 2\n", "1 7\n"), HasSubstr("line 6: vertex 7"));
  EXPECT_THAT(with("1 2\n", "1 -1\n"), HasSubstr("line 6: expected a whole number"));
  EXPECT_THAT(with("1 2\n", "1 2\n3 2 1 0\n"), HasSubstr("line 7: there are more records"));
  for (const char* bad : {"\n1 nan 0", "\n1 1e999 0", "\n1 0 -1.#IND00"}) {
    EXPECT_THAT(with("\n1 0 0", bad), HasSubstr("a corner of triangle 0 is not finite"));
  }
  EXPECT_THAT(with("\n1 0 0", "\n1,0,0"), HasSubstr("line 4: expected a number, found '1,0,0'"));
  EXPECT_THAT(with("3 1 0", "4000000000 1 0"), HasSubstr("promises 4000000000 vertices"));
  EXPECT_THAT(with("OFF", "nOFF 4"), HasSubstr("4 dimensions"));
}

}  // namespace
}  // namespace shapedex::testing
