// What holds for every format.
#include <algorithm>

#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

std::vector<std::string> sample_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(SHAPEDEX_SAMPLES)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

class Sample : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Every, Sample, ::testing::ValuesIn(sample_names()),
                         [](const auto& info) { return replaced(info.param, ".", "_"); });

TEST_P(Sample, IsTheSameSolid) {
  EXPECT_THAT(Mesh(fs::path(SHAPEDEX_SAMPLES) / GetParam()).info(), is_the_solid());
}

// OBJ has no counts and no end, so a part of one can be a whole file. So can text that lacks only
// digits of its last number, and an STL that ends after one of its solids.
TEST_P(Sample, IsRefusedAtEveryTruncationThatCanBeTold) {
  const std::string name = GetParam();
  const std::string whole = sample(name);
  const std::size_t last_word = whole.find_last_of(' ', whole.find_last_not_of(" \r\n"));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::string part = whole.substr(0, size);
    try {
      const MeshInfo info = parse(name, part);
      const std::size_t solid_end = whole.rfind("endsolid", size + 1);
      const bool may_be_whole = name.ends_with(".obj") || size > last_word ||
                                (solid_end != std::string::npos && size < solid_end + 20);
      EXPECT_TRUE(may_be_whole || ::testing::Value(info.triangles, parse(name, whole).triangles))
          << size;
    } catch (const DataError& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
}

class TextSample : public Sample {};

INSTANTIATE_TEST_SUITE_P(Every, TextSample,
                         ::testing::Values("concave_12_gons.off", "two_solids.stl", "tristrips.ply",
                                           "continued_lines.obj"));

TEST_P(TextSample, ReadsTheSameHoweverItWasSaved) {
  const std::string text = sample(GetParam());
  std::string capitals = text;
  std::string utf16_little = "\xFF\xFE";
  std::string utf16_big = "\xFE\xFF";
  for (char& c : capitals) {
    utf16_little += {c, '\0'};
    utf16_big += {'\0', c};
    c = static_cast<char>(std::toupper(c));
  }
  for (const std::string& variant :
       {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", " \t\n  "),
        replaced(text, " ", "\t"), "\xEF\xBB\xBF" + text, "\n# Title\n" + text + "\n \n",
        text.substr(0, text.size() - 1), text + '\x1A', text + '\0', capitals, utf16_little,
        utf16_big}) {
    EXPECT_THAT(parse(GetParam(), variant), is_the_solid()) << variant;
  }
}

TEST(Names, TellMeshesArchivesAndOtherFilesApart) {
  for (const char* name : {"a.off", "d/A.STL", "a.b.glb", "a.Step", "a.fbx", "scan.pcd"}) {
    EXPECT_EQ(kind_of(name), FileKind::kMesh) << name;
  }
  for (const char* name :
       {"a.zip", "a.rar", "a.TAR.GZ", "a.tgz", "a.tar.zst", "a.stl.gz", "a.ply.xz"}) {
    EXPECT_EQ(kind_of(name), FileKind::kArchive) << name;
  }
  for (const char* name :
       {"a.mtl", "a.bin", "stl", "a.", "a.stl/b", "a.txt.gz", "a.gz", "d/._a.stl", "__MACOSX/a.stl",
        "d/__MACOSX/a.zip", "a.xml", "configure.ac", ""}) {
    EXPECT_EQ(kind_of(name), FileKind::kOther) << name;
  }
}

TEST(FormsThatCannotBeRead, AreNamed) {
  EXPECT_THAT(refusal("a.sldprt", "x"), HasSubstr("SolidWorks"));
  EXPECT_THAT(refusal("a.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
              HasSubstr("Git LFS pointer"));
  EXPECT_THAT(refusal("a.obj", "\n<!DOCTYPE html><html>"), HasSubstr("web page"));
  EXPECT_THAT(refusal("a.obj", "v 0 0 0\nv 1 0 0\n"), HasSubstr("point cloud"));
  EXPECT_THAT(refusal("a.stl", sample("plain.3mf")), HasSubstr("compressed"));
  EXPECT_THAT(refusal("a.fbx", ""), HasSubstr("empty"));
  EXPECT_THAT(refusal("a.txt", "OFF"), HasSubstr("ending"));
}

TEST(Companions, StayBelowTheRoot) {
  const ScratchFolder folder;
  const fs::path outside = folder.write("outside.bin", "outside");
  folder.write("root/shared.bin", "inside");
  folder.write("root/sub/m.gltf", "{}");
  fs::create_symlink(outside, folder / "root/sub/out.bin");
  fs::create_symlink("../shared.bin", folder / "root/sub/in.bin");
  const ModelFile model = open_model(folder / "root", "sub/m.gltf");
  EXPECT_EQ(model.read_companion("..\\shared.bin").path, "shared.bin");
  EXPECT_EQ(model.read_companion("./in.bin").bytes, "inside");
  for (const std::string reference :
       {"../../outside.bin", outside.c_str(), "out.bin", "C:\\a.bin", "file:///a.bin"}) {
    EXPECT_THAT([&] { model.read_companion(reference); }, throws<DataError>("outside its folder"));
  }
  EXPECT_THROW(model.read_companion("missing.bin"), FileError);
  EXPECT_THROW(open_lone_model(folder / "root/sub/m.gltf").read_companion("../shared.bin"),
               DataError);
}

TEST(Companions, AreFoundHoweverTheirAccentsAreSpelled) {
  const ScratchFolder folder;
  folder.write("u\u0308.bin", "decomposed");
  folder.write("\u00e9.bin", "composed");
  const ModelFile model = open_lone_model(folder.write("m.gltf", "{}"));
  EXPECT_EQ(model.read_companion("\u00fc.bin").bytes, "decomposed");
  EXPECT_EQ(model.read_companion("e\u0301.bin").bytes, "composed");
}

TEST(Files, OverTheSizeLimitAreRefusedUnread) {
  const ScratchFolder folder;
  const fs::path file = folder.write("sparse.stl", "");
  fs::resize_file(file, kMaxFileBytes + 1);
  EXPECT_THAT([&] { Mesh{file}; }, throws<DataError>("over the limit"));
}

}  // namespace
}  // namespace shapedex::testing
