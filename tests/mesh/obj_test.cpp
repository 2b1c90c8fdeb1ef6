#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

const std::string corners = "v 0 0 0\nv 2 0 0\nv 0 3 0\n";

TEST(Obj, EveryWayToWriteAFaceReads) {
  for (const std::string& text : {
           corners + "vt 0 0\nvn 0 0 1\nf 1/1 2//1 3/1/1 # A comment\n",
           corners + "f -3 -2/-1 +3\nv 9 9 9\nl 1 4\np 4\nf 1 4\n",
           corners + "f 1 \\\r\n 2\\\n3",
           corners + "vn 0 \\\n 0 1\nl 1 \\\n2 \\\n3\nmtllib C:\\maps\\\n# C:\\\nfo 1 2 3\n",
           "f 1 2 3\n" + corners,
           std::string("v 0 0 0 1\nv 2 0 0 0.5 0.5 0.5\nf -2 -1 3\n\xEF\xBB\xBFv 0 3 0\nv 5 5 5\n"),
       }) {
    EXPECT_THAT(parse("m.obj", text), has_shape(3, 2, 3, 0)) << text;
  }
}

TEST(Obj, AConcaveFaceMayComeBeforeItsVertices) {
  const std::string text = sample("concave_12_gons.obj");
  const std::size_t faces = text.find("f ");
  EXPECT_THAT(parse("m.obj", text.substr(faces) + text.substr(0, faces)), is_the_solid());
}

TEST(Obj, ErrorsGiveTheLineAndTheCause) {
  const auto with = [](const std::string& line) { return refusal("m.obj", corners + line); };
  EXPECT_THAT(with("f 1 2 4\nf 1 2 3\n"), HasSubstr("line 4: vertex 4 is used"));
  EXPECT_THAT(with("f 0 1 2\n"), HasSubstr("line 4: expected a vertex number from 1 up"));
  EXPECT_THAT(with("f 1 2 -4\n"), HasSubstr("line 4: expected one of the vertices so far"));
  EXPECT_THAT(with("f 1 2 3x\n"), HasSubstr("found '3x'"));
  EXPECT_THAT(with("f 1 2 99999999999\n"), HasSubstr("found '99999999999'"));
  EXPECT_THAT(with("f 1 2 3\nf 1 2"), HasSubstr("truncated"));
  EXPECT_THAT(with("f 1 2 3\n4 5\n"), HasSubstr("line 5: expected an OBJ statement"));
  EXPECT_THAT(with("f 1 2 3\n" + std::string(99, '\0')), HasSubstr("binary data"));
  EXPECT_THAT(with("v 1 2\n"), HasSubstr("line 4: expected a number, found the end of the line"));
  EXPECT_THAT(with("v-1 2 3\n"), HasSubstr("line 4: expected a space"));
  EXPECT_THAT(with("v 1 inf 2\nf 1 2 4\n"), HasSubstr("triangle 0 is not finite: 1 inf 2"));
  EXPECT_THAT(with("f 1 2 3\nsurf 0 1 0 1 1 2 3\n"), HasSubstr("NURBS"));
}

}  // namespace
}  // namespace shapedex::testing
