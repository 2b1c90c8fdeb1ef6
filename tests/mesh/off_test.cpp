#include <gtest/gtest.h>

#include "host/io/file.h"
#include "host/mesh/readers.h"
#include "shapedex/error.h"
#include "tests/support/scratch_folder.h"

namespace shapedex::testing {
namespace {

const fs::path samples = SHAPEDEX_SAMPLES;

TEST(Off, EverySampleIsTheSameSolid) {
  for (const char* name : {"clean", "comments_crlf", "concave_12_gons", "face_colours",
                           "fused_header", "vertex_rgb"}) {
    const MeshInfo info = Mesh(samples / (std::string(name) + ".off")).info();
    EXPECT_DOUBLE_EQ(info.area, 164) << name;
    EXPECT_THAT(info.extent, ::testing::ElementsAre(9, 5, 3)) << name;
  }
}

TEST(Off, ATruncatedFileIsRefused) {
  const std::string whole = read_file(samples / "clean.off");
  for (std::size_t size = 0; size < whole.rfind(' '); ++size) {
    EXPECT_THROW(read_off(whole.substr(0, size)), DataError) << size;
  }
}

TEST(Off, ErrorsGiveTheLineAndTheCause) {
  EXPECT_THAT([] { read_off("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n"); },
              throws<DataError>("line 6: vertex 7"));
  EXPECT_THAT([] { read_off("OFF\n3 1 0\n0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n"); },
              throws<DataError>("line 4: a coordinate is not finite"));
  EXPECT_THAT([] { read_off("OFF\n4000000000 1 0\n0 0 0\n"); }, throws<DataError>("promises"));
}

}  // namespace
}  // namespace shapedex::testing
