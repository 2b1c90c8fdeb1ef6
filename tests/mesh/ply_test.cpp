#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

TEST(Ply, PropertiesAndElementsComeInAnyOrderAndType) {
  const std::string header =
      "ply\nformat FORMAT 1.0\ncomment end_header\nobj_info x\nelement material 1\n"
      "property list uchar float shine\nelement face 1\nproperty list uint8 int16 texcoord\n"
      "property list ushort uint8 vertex_index\nproperty uchar flags\nelement nothing 0\n"
      "element vertex 4\nproperty double z\nproperty uchar red\nproperty short y\n"
      "property int8 x\nend_header\n";
  std::string data = "\x01" + bytes_of<float>({0.5F}) + "\x01" + bytes_of<std::int16_t>({7, 4}) +
                     bytes_of<char>({0, 1, 2, 3, 9});
  std::string text = "1 0.5\n1 7 4 0 1 2 3 9\n";
  for (const auto& [x, y] : {std::pair<char, std::int16_t>{-2, -2}, {0, -1}, {2, -2}, {0, 2}}) {
    data += bytes_of<double>({1e9}) + "\xFF" + bytes_of<std::int16_t>({y}) + x;
    text +=
        "1e9 255 " + std::to_string(y) + " " + std::to_string(static_cast<signed char>(x)) + "\n";
  }
  const auto is_the_dart = has_shape(6, 4, 4, 0);
  EXPECT_THAT(parse("m.ply", replaced(header, "FORMAT", "binary_little_endian") + data),
              is_the_dart);
  EXPECT_THAT(parse("m.ply", replaced(header, "FORMAT", "ascii") + text), is_the_dart);
  EXPECT_THAT(parse("m.ply", replaced(header, "FORMAT", "ascii") + replaced(text, "\n", " ")),
              is_the_dart);
}

TEST(Ply, StripsRunOnAndRestart) {
  const std::string ladder =
      "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n"
      "property float z\nelement tristrips 2\nproperty list int int vertex_indices\nend_header\n"
      "0 0 0\n0 1 0\n1 0 0\n1 1 0\n2 0 0\n2 1 0\n";
  for (const char* strips : {"6 0 1 2 3 4 5\n0\n", "8 0 1 2 -1 1 2 3 4\n5 3 3 4 5 5\n"}) {
    const MeshInfo info = parse("m.ply", ladder + strips);
    EXPECT_THAT(info, has_shape(2, 2, 1, 0));
    EXPECT_EQ(info.triangles, 4);
  }
  EXPECT_THAT(refusal("m.ply", ladder + "3 0 1 6\n0\n"), HasSubstr("line 16: vertex 6"));
}

TEST(Ply, DataMayStartWithANewlineAfterAnyLineEnd) {
  const std::string whole = sample("first_byte_is_newline.ply");
  const std::size_t data = whole.find("end_header\n") + 11;
  for (const char* line_end : {"\r\n", "\r"}) {
    const std::string header = replaced(whole.substr(0, data), "\n", line_end);
    EXPECT_THAT(parse("m.ply", header + whole.substr(data) + "\n"), is_the_solid());
  }
}

TEST(Ply, ErrorsGiveThePlaceAndTheCause) {
  for (const char* name : {"ascii_crlf.ply", "big_endian.ply"}) {
    const auto with = [&](auto from, auto to) {
      return refusal(name, replaced(sample(name), from, to));
    };
    EXPECT_THAT(with("vertex 24", "vertex 2000000000"), HasSubstr("promises 2000000000 vertices"));
    EXPECT_THAT(with("face 44", "face 45"), HasSubstr("truncated"));
    EXPECT_THAT(with("face 44", "face 40"), HasSubstr("more records than the header counts"));
    EXPECT_THAT(with("float z", "float w"), HasSubstr("x, y and z"));
    EXPECT_THAT(with("float z", "real z"), HasSubstr("line 6: expected one of PLY's number types"));
    EXPECT_THAT(with("vertex_indices", "colours"), HasSubstr("vertex_indices"));
    EXPECT_THAT(with("element face", "element other"), HasSubstr("point cloud"));
  }
  std::string bytes = sample("big_endian.ply");
  bytes.back() = 99;
  EXPECT_THAT(refusal("m.ply", bytes),
              HasSubstr("byte " + std::to_string(bytes.size()) + ": vertex 99"));
}

}  // namespace
}  // namespace shapedex::testing
