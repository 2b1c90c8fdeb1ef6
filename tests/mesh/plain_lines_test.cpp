#include <fmt/core.h>

#include <random>

#include "host/mesh/readers.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

std::vector<Vertex> corners_of(const RawMesh& mesh) {
  std::vector<Vertex> corners;
  for (const auto [a, b, c] : mesh.faces)
    corners.insert(corners.end(), {mesh.vertices.at(a), mesh.vertices.at(b), mesh.vertices.at(c)});
  return corners;
}

// Tabs keep a line off the short cut, so the same text with tabs is read by fast_float alone.
void expect_same_as_with_tabs(RawMesh (*read)(std::string_view), const std::string& text) {
  const RawMesh quick = read(text);
  const RawMesh general = read(replaced(text, " ", "\t"));
  EXPECT_TRUE(bytes_of(corners_of(quick)) == bytes_of(corners_of(general)));
  if (read != read_stl) {  // Whose two paths merge repeated vertices differently.
    EXPECT_TRUE(bytes_of(quick.vertices) == bytes_of(general.vertices));
  }
  EXPECT_GE(quick.faces.size(), 3000);
}

TEST(PlainLines, GiveTheSameBitsAsTheGeneralPath) {
  constexpr int kCount = 3000;
  std::mt19937 random(1);
  const auto number = [&] {
    const int decade = static_cast<int>(random() % 4 == 0 ? random() % 60 - 30 : random() % 8 - 4);
    const double value = std::uniform_real_distribution(-1.0, 1.0)(random) * std::pow(10, decade);
    const char* const forms[] = {"{:.{}f}", "{:.{}e}", "{:.{}E}", "{:.{}g}"};
    return fmt::format(fmt::runtime(forms[random() % 4]), value, random() % 13);
  };
  const auto vertex = [&] { return fmt::format("{} {} {}", number(), number(), number()); };
  const auto corner = [&] {
    return fmt::format(" {:0{}}", 1 + random() % (kCount - 1), 1 + random() % 9);
  };
  const auto end = [&] {
    return std::array{"\n", "\n", " \n", "\r\n", "\r", " 7\n"}[random() % 6];
  };
  std::string off = fmt::format("OFF\n{0} {0} 0\n", kCount);
  std::string obj;
  std::string stl = "solid\n";
  for (int i = 0; i < kCount; ++i) {
    off += vertex() + end();
    obj += "v " + vertex() + end();
    stl += fmt::format("facet normal {}\n outer loop\n  vertex {}\n  vertex {}\n  vertex {}\n{}",
                       vertex(), vertex(), vertex(), vertex(),
                       i % 99 == 0 ? "  vertex 1 2 3\nendloop\nendfacet\n" : "endloop\nendfacet\n");
  }
  for (int i = 0; i < kCount; ++i) {
    off += fmt::format("3{}{}{}{}", corner(), corner(), corner(), end());
    obj += fmt::format("f{}{}{}{}", corner(), corner(), corner(), end());
  }
  expect_same_as_with_tabs(read_off, off);
  expect_same_as_with_tabs(read_obj, obj);
  expect_same_as_with_tabs(read_stl, stl + "endsolid\n");
}

}  // namespace
}  // namespace shapedex::testing
