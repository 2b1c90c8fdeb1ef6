#include "host/mesh/archive.h"

#include <map>
#include <thread>

#include "tests/mesh/packing.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

class Archives : public ::testing::Test {
 protected:
  // Each model's bytes, or why it cannot be read.
  std::map<std::string, std::string> models_in(const std::string& name, const std::string& bytes) {
    folder.write(name, bytes);
    std::map<std::string, std::string> models;
    Archive archive(folder.path(), name);
    while (const auto member = archive.next()) {
      if (member->kind != FileKind::kMesh) continue;
      try {
        models[member->path] = archive.read().bytes;
      } catch (const DataError& error) {
        models[member->path] = error.what();
      }
    }
    return models;
  }

  ScratchFolder folder;
  std::string solid = sample("clean.off");
};

TEST_F(Archives, MembersAreListedAndCanBeReopened) {
  for (const std::string ending : {"zip", "7z", "tar", "tgz", "tar.gz", "tar.bz2", "tar.xz"}) {
    const std::string name = "sub/parts." + ending;
    const std::string bytes = pack(name, {{"./a/", ""},
                                          {"./a/Würfel 立.off", solid},
                                          {"notes.txt", "text"},
                                          {"__MACOSX/a/._b.off", "fork"},
                                          {"../b.STL", "other"}});
    EXPECT_THAT(models_in(name, bytes),
                ElementsAre(Pair("a/Würfel 立.off", solid), Pair("b.STL", "other")))
        << name;
    EXPECT_EQ(open_model(folder.path(), name + "/b.STL").bytes, "other") << name;
    EXPECT_THAT(Mesh(folder / name / "a/Würfel 立.off").info(), is_the_solid()) << name;
    EXPECT_THAT([&] { Mesh(folder / name / "c.off"); }, throws<DataError>("no file c.off"));
    EXPECT_THAT([&] { Mesh(folder / name); }, throws<DataError>("several models"));
  }
}

TEST_F(Archives, ACompressedFileHoldsOneMember) {
  EXPECT_THAT(models_in("m.off.gz", pack("m.off.gz", {{"x", solid}})),
              ElementsAre(Pair("m.off", solid)));
  EXPECT_THAT(Mesh(folder / "m.off.gz").info(), is_the_solid());
  EXPECT_THAT(Mesh(folder / "m.off.gz/m.off").info(), is_the_solid());
  const std::string halves =
      pack("m.off.gz", {{"x", solid.substr(0, 99)}}) + pack("m.off.gz", {{"x", solid.substr(99)}});
  EXPECT_THAT(Mesh(folder.write("halves.off.gz", halves)).info(), is_the_solid());
}

TEST_F(Archives, AFolderMayBeNamedLikeAnArchive) {
  EXPECT_THAT(Mesh(folder.write("unpacked.zip/m.off", solid)).info(), is_the_solid());
}

TEST_F(Archives, InnerArchivesAreEnteredUpToTheLimit) {
  const std::string third = pack("c.zip", {{"m.off", "3"}, {"d.zip", pack("d.zip", {})}});
  const std::string second = pack("b.tgz", {{"c.zip", third}, {"bad.zip", "PK"}, {"n.off", "2"}});
  EXPECT_THAT(
      models_in("a.zip", pack("a.zip", {{"b.tgz", second}, {"z.off", "1"}})),
      ElementsAre(Pair("b.tgz/bad.zip", HasSubstr("damaged")),
                  Pair("b.tgz/c.zip/d.zip", HasSubstr("nested over 3 deep")),
                  Pair("b.tgz/c.zip/m.off", "3"), Pair("b.tgz/n.off", "2"), Pair("z.off", "1")));
  EXPECT_EQ(open_model(folder.path(), "a.zip/b.tgz/c.zip/m.off").bytes, "3");
}

TEST_F(Archives, RepeatedNamesAndHardLinksAreMembersOfTheirOwn) {
  const std::string bytes = pack("a.tar", {{"m.off", "1"}, {"m.off", "2"}, {"n.off", "", "m.off"}});
  EXPECT_THAT(models_in("a.tar", bytes),
              ElementsAre(Pair("m.off", "1"), Pair("m~2.off", "2"), Pair("n.off", "1")));
  EXPECT_EQ(open_model(folder.path(), "a.tar/m~2.off").bytes, "2");
  EXPECT_EQ(open_model(folder.path(), "a.tar/n.off").bytes, "1");
}

TEST_F(Archives, CompanionsAreFoundFromAnyThreadAfterTheArchiveHasGone) {
  std::vector<Packed> files;
  for (const std::string n : {"0", "1", "2", "3"}) {
    files.insert(files.end(), {{n + ".bin", "before" + n}, {n + "/m.gltf", n}, {n + "/b.dat", n}});
  }
  folder.write("sub/a.tgz", pack("a.tgz", files));
  folder.write("sub/outside.bin", "outside");
  std::vector<ModelFile> models;
  for (Archive archive(folder.path(), "sub/a.tgz"); const auto member = archive.next();) {
    if (member->kind == FileKind::kMesh) models.push_back(archive.read());
  }
  ASSERT_EQ(models.size(), 4);
  std::vector<std::jthread> threads;
  for (const ModelFile& model : models) {
    threads.emplace_back([&model] {
      EXPECT_EQ(model.read_companion("b.dat").path, "sub/a.tgz/" + model.bytes + "/b.dat");
      EXPECT_THAT([&] { model.read_companion("none.bin"); }, throws<DataError>("holds no file"));
      EXPECT_EQ(model.read_companion("..\\" + model.bytes + ".bin").bytes, "before" + model.bytes);
      EXPECT_THAT([&] { model.read_companion("../../outside.bin"); }, throws<DataError>("outside"));
    });
  }
}

TEST_F(Archives, ADamagedZipMemberCostsThatMemberAlone) {
  const std::string whole = pack("a.zip", {{"a.off", solid}, {"b.off", solid}});
  for (std::size_t at = 70; at < 200; at += 7) {
    std::string bytes = whole;
    bytes[at] ^= 0x55;
    EXPECT_THAT(models_in("a.zip", bytes),
                ElementsAre(Pair("a.off", HasSubstr("damaged")), Pair("b.off", solid)))
        << at;
  }
}

TEST_F(Archives, TruncationAndAWrongChecksumAreNoticed) {
  for (const std::string name : {"a.zip", "a.tar.gz", "m.off.gz"}) {
    const std::string whole = pack(name, {{"m.off", solid}});
    for (std::size_t size = 0; size < whole.size(); size += 5) {
      EXPECT_THROW(Mesh(folder.write(name, whole.substr(0, size))), DataError) << name << size;
    }
  }
  std::string bytes = pack("m.off.gz", {{"m.off", solid}});
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THAT([&] { Mesh(folder.write("m.off.gz", bytes)); }, throws<DataError>("data check"));
}

TEST_F(Archives, ExpansionIsLimited) {
  const std::string megabyte = pack("m.off.gz", {{"x", std::string(1 << 20, ' ')}});
  std::string gigabyte;
  for (int i = 0; i < 1024; ++i) gigabyte += megabyte;
  EXPECT_THAT(models_in("m.off.gz", gigabyte), ElementsAre(Pair("m.off", HasSubstr("200 times"))));
}

}  // namespace
}  // namespace shapedex::testing
