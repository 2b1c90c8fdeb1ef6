// A large file gives the same mesh, or the same error, on any number of threads.
#include <fmt/format.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "host/io/hash.h"
#include "host/mesh/byte_source.h"
#include "tests/mesh/shapes.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

constexpr std::uint32_t kGridSide = 420;

template <class Work>
auto on_threads(int threads, const Work& work) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute(work);
}

std::string outcome_on(int threads, const std::string& name, const std::string& bytes) try {
  const PreparedMesh mesh = on_threads(threads, [&] {
    return parse_model({name, bytes, nullptr});
  });
  return fmt::format("{} triangles {} {} {} {} {}", mesh.info.triangles, mesh.info.area,
                     mesh.rounding, mesh.origin[2], short_hash(shapedex::bytes_of(mesh.vertices)),
                     short_hash(shapedex::bytes_of(mesh.faces)));
} catch (const DataError& error) {
  return error.what();
}

std::string agreed_outcome(const std::string& name, const std::string& bytes) {
  std::string outcome = outcome_on(1, name, bytes);
  EXPECT_EQ(outcome_on(4, name, bytes), outcome) << name;
  return outcome;
}

// Inserts lines before the first that starts with `opening`, beyond that share of the text.
std::string with_lines(std::string text, double share, const std::string& opening,
                       const std::string& lines) {
  return text.insert(text.find('\n' + opening, static_cast<std::size_t>(share * text.size())) + 1,
                     lines);
}

// Each vertex comes twice, and some triangles have no area.
const RawMesh& rough_grid() {
  static const RawMesh grid = [] {
    RawMesh mesh;
    constexpr std::uint32_t kCount = kGridSide * kGridSide;
    for (std::uint32_t i = 0; i < 2 * kCount; ++i) {
      const std::uint32_t k = i % kCount;
      const std::uint32_t row = k / kGridSide;
      mesh.vertices.push_back({k % kGridSide + 0.5, row + 0.25, k * 7919 % 1000 / 8.0});
    }
    for (std::uint32_t i = 0; i + kGridSide + 1 < kCount; ++i) {
      mesh.faces.push_back({i, i + 1, i % 5000 == 0 ? i : i + kGridSide});
      mesh.faces.push_back({kCount + i + 1, kCount + i + kGridSide + 1, kCount + i + kGridSide});
    }
    return mesh;
  }();
  return grid;
}

std::string grid_lines(const std::string& vertex, const std::string& face, std::uint32_t first) {
  const auto eighths = [](double value) {
    const auto count = static_cast<int>(8 * value);
    return std::to_string(count / 8) + '.' + std::to_string(1000 + count % 8 * 125).substr(1);
  };
  std::string text;
  for (const auto& [x, y, z] : rough_grid().vertices)
    text.append(vertex)
        .append(eighths(x))
        .append(" ")
        .append(eighths(y))
        .append(" ")
        .append(eighths(z))
        .append("\n");
  for (const auto& [a, b, c] : rough_grid().faces) {
    text += face;
    for (const std::uint32_t corner : {a, b, c})
      text.append(" ").append(std::to_string(corner + first));
    text += '\n';
  }
  return text;
}

std::string ply_header(const std::string& format) {
  return fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty double x\nproperty double y\n"
      "property double z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      format, rough_grid().vertices.size(), rough_grid().faces.size());
}

TEST(LargeFiles, OffAndPly) {
  const std::string lines = grid_lines("", "3", 0);
  const std::size_t faces = rough_grid().faces.size();
  const auto off = [&](std::size_t more_faces, const std::string& body) {
    return fmt::format("OFF\n{} {} 0\n", rough_grid().vertices.size(), faces + more_faces) + body;
  };
  const std::string whole = agreed_outcome("a.off", off(0, lines));
  EXPECT_THAT(whole, HasSubstr(fmt::format("{} triangles", faces)));
  EXPECT_EQ(agreed_outcome("a.ply", ply_header("ascii") + with_lines(lines, 0.3, "", "# a\n\n")),
            whole);
  EXPECT_THAT(agreed_outcome("a.off", off(1, with_lines(lines, 0.7, "3 ", "4 0 1 \\\n421 420\n"))),
              HasSubstr(fmt::format("{} triangles", faces + 2)));
  EXPECT_THAT(agreed_outcome("a.off", off(1, with_lines(lines, 0.8, "3 ", "3 0 1 999999\n"))),
              HasSubstr("vertex 999999 is used"));
  EXPECT_THAT(agreed_outcome("a.off", off(1, lines)), HasSubstr("truncated"));

  std::string binary = ply_header("binary_little_endian") + bytes_of(rough_grid().vertices);
  for (const kernels::Face& face : rough_grid().faces)
    binary.append("\3").append(reinterpret_cast<const char*>(&face), sizeof face);
  EXPECT_EQ(agreed_outcome("a.ply", binary), whole);
  EXPECT_TRUE(on_threads(4, [&] { return ByteSource::of_view(binary).read(5, SIZE_MAX); }) ==
              binary.substr(5));
  binary[binary.size() - 13 * 100'000 - 1] = 1;
  EXPECT_THAT(agreed_outcome("a.ply", binary), HasSubstr("is used, but there are only"));
}

TEST(LargeFiles, Obj) {
  const std::string lines = grid_lines("v ", "f", 1);
  const std::size_t faces = rough_grid().faces.size();
  const std::string mixed =
      with_lines(lines, 0.3, "v ", "f -1 -2/1 -90000\ng a\\\nf 1//1 2//1 422//1 421//1\n");
  EXPECT_THAT(agreed_outcome("a.obj", mixed), HasSubstr(fmt::format("{} triangles", faces + 3)));
  EXPECT_THAT(agreed_outcome("a.obj", with_lines(lines, 0.1, "v ", "f 1 2 300000\n")),
              HasSubstr(fmt::format("{} triangles", faces + 1)));
  EXPECT_THAT(agreed_outcome("a.obj", with_lines(lines, 0.1, "v ", "f 1 2 -300000\n")),
              HasSubstr("one of the vertices so far"));
}

TEST(LargeFiles, Stl) {
  EXPECT_THAT(agreed_outcome("a.stl", as_binary_stl(rough_grid())),
              HasSubstr(fmt::format("{} triangles", rough_grid().faces.size())));
  std::string text = "solid a\n";
  for (int i = 0; i < 150'000; ++i) {
    text += "  facet normal 0 0 1\n    outer loop\n";
    for (const int corner : {i, i + 1, i % 999 == 0 ? i : i + 2})
      text.append("      vertex ")
          .append(std::to_string(corner))
          .append(corner % 2 == 0 ? " 0.000000 0.000000\n" : " 1.000000 0.000000\n");
    text += i % 40'000 == 0 ? "    endloop\n  endfacet\nendsolid a\nsolid b\n"
                            : "    endloop\n  endfacet\n";
  }
  EXPECT_THAT(agreed_outcome("a.stl", text + "endsolid\n"), HasSubstr("150000 triangles"));
  EXPECT_THAT(agreed_outcome("a.stl", text), HasSubstr("truncated"));
  EXPECT_THAT(agreed_outcome("a.stl", with_lines(text, 0.5, "    endloop", "vertex 1 x\n")),
              HasSubstr("expected a number, found 'x'"));
}

}  // namespace
}  // namespace shapedex::testing
