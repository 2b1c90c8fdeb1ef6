// The readers of point clouds.
#include <fmt/core.h>
#include <lzf.h>

#include <cmath>

#include "host/mesh/readers.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

// Long enough for the fast path to take most lines.
std::vector<Vertex> scanned_points() {
  std::vector<Vertex> points;
  for (int i = 0; i < 60; ++i) points.push_back({i + 0.5, -0.25 * i, i * i + 0.125});
  return points;
}

std::string point_lines(const std::string& pattern) {
  std::string text;
  for (const auto& [x, y, z] : scanned_points())
    text += fmt::format(fmt::runtime(pattern), x, y, z);
  return text;
}

std::vector<Vertex> finite_points_in(const std::string& name, const std::string& bytes) {
  ModelFile file{name, bytes, nullptr};
  RawMesh cloud = read_model(file);
  EXPECT_TRUE(cloud.faces.empty());
  std::erase_if(cloud.vertices, [](const Vertex& p) { return std::isnan(p[0] + p[1] + p[2]); });
  return cloud.vertices;
}

TEST(Points, AreReadFromTextAsProgramsWriteIt) {
  const std::string plain = point_lines("{} {} {}\n");
  for (const std::string& text :
       {plain, "\xEF\xBB\xBF" + plain + "\n\n", point_lines("{} {} {} 0 0 1\r\n"),
        point_lines("{}\t{}\t{}\r"), point_lines("  {:+e}   {:e} {:e} \n"),
        point_lines("{},{},{}\n"), point_lines("{}, {}, {}, 255\n"), point_lines("{};{};{};\n"),
        replaced(point_lines("{} {} {}\n"), ".", ","),
        replaced(point_lines("{};{};{}\n"), ".", ","),
        "//X Y Z R G B\n60\n" + point_lines("{} {} {} 1 2 3\n"),
        "Scanner 3000, version 2\nX Y Z\n" + plain,
        "# Columns: x y z\n" + point_lines("{} {} {} 1 2 3\n"),
        "\"id\",\"x [mm]\",\"y [mm]\",\"z [mm]\"\n" + point_lines("P1,{},{},{}\n"),
        "# z y x\n" + point_lines("{2} {1} {0}\n"),
        "nan nan nan\n" + plain + "NaN -nan 1\n1.#QNAN0 -1.#IND 0\n",
        "60\n" + point_lines("{} {} {} -1200 9 9 9\n") + "1\nnan nan nan 0 0 0 0\n"}) {
    EXPECT_EQ(finite_points_in("a.xyz", text), scanned_points()) << text.substr(0, 90);
  }
  EXPECT_EQ(finite_points_in("a.obj", point_lines("v {} {} {}\nvn 0 0 1\n")), scanned_points());
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 61\nproperty float x\n"
      "property float y\nproperty float z\nproperty float nx\nelement face 0\n"
      "property list uchar int vertex_indices\nend_header\nnan nan nan 0\n";
  EXPECT_EQ(finite_points_in("a.ply", ply + point_lines("{} {} {} 1\n")), scanned_points());
}

TEST(Points, BadTextIsRefusedAtItsPlace) {
  const std::string plain = point_lines("{} {} {}\n");
  EXPECT_THAT(refusal("a.xyz", plain + "1 2\n" + plain), HasSubstr("line 61: expected a point's"));
  EXPECT_THAT(refusal("a.xyz", plain + "12"), HasSubstr("line 61"));
  EXPECT_THAT(refusal("a.xyz", plain + "1 2 3x\n"), HasSubstr("line 61"));
  EXPECT_THAT(refusal("a.pts", "61\n" + plain), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.pts", "59\n" + plain), HasSubstr("59 points were counted"));
  EXPECT_THAT(refusal("a.xyz", "2\nsalt\nNa 0 0 0\nCl 2.4 0 0\n"), HasSubstr("molecule"));
  EXPECT_THAT(refusal("a.xyz", "only words\n"), HasSubstr("no geometry"));
  EXPECT_EQ(kind_of("a.xyz"), FileKind::kOther);
  EXPECT_EQ(kind_of("a.pts"), FileKind::kOther);
}

std::string pcd_file(const std::string& encoding) {
  const std::string header =
      "# .PCD v0.7\nVERSION 0.7\nFIELDS rgb x y z normal\nSIZE 4 4 4 8 4\nTYPE U F F F F\n"
      "COUNT 1 1 1 1 3\nWIDTH 6\nHEIGHT 10\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 60\nDATA " +
      encoding + "\n";
  if (encoding == "ascii") return header + point_lines("7 {} {} {} 0 0 nan\n");
  std::array<std::string, 5> arrays;
  std::string records;
  for (const auto& [x, y, z] : scanned_points()) {
    const std::array fields{std::string(4, '\n'), bytes_of(std::vector{static_cast<float>(x)}),
                            bytes_of(std::vector{static_cast<float>(y)}), bytes_of(std::vector{z}),
                            std::string(12, '\1')};
    for (std::size_t i = 0; i < fields.size(); ++i) arrays[i] += fields[i], records += fields[i];
  }
  if (encoding == "binary") return header + records;
  const std::string all = arrays[0] + arrays[1] + arrays[2] + arrays[3] + arrays[4];
  std::string packed(2 * all.size(), '\0');
  packed.resize(lzf_compress(all.data(), all.size(), packed.data(), packed.size()));
  const auto size = [](const std::string& s) { return static_cast<std::uint32_t>(s.size()); };
  return header + bytes_of(std::vector{size(packed), size(all)}) + packed;
}

TEST(Points, AreReadFromEachFormOfPcd) {
  for (const std::string encoding : {"ascii", "binary", "binary_compressed"}) {
    const std::string file = pcd_file(encoding);
    EXPECT_EQ(finite_points_in("a.pcd", file), scanned_points()) << encoding;
    EXPECT_EQ(finite_points_in("a.pcd", replaced(file, "POINTS 60\n", "")), scanned_points());
    EXPECT_THAT(refusal("a.pcd", replaced(file, " y ", " w ")), HasSubstr("x, y and z"));
    for (const char* count : {"POINTS 59", "POINTS 61", "POINTS 4000000000"})
      EXPECT_THROW(read_pcd(replaced(file, "POINTS 60", count)), DataError) << encoding << count;
    // The columns after z are not looked at.
    for (std::size_t size = 0; size + (encoding == "ascii" ? 20 : 0) < file.size(); ++size)
      EXPECT_THROW(read_pcd(file.substr(0, size)), DataError) << encoding << size;
  }
  EXPECT_EQ(finite_points_in("a.pcd", pcd_file("binary") + std::string(999, '\0')),
            scanned_points());
}

}  // namespace
}  // namespace shapedex::testing
