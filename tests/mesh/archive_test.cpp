#include "host/mesh/archive.h"

#include <map>
#include <thread>

#include "tests/mesh/packing.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;
using ::testing::Pair;

class Archives : public ::testing::Test {
 protected:
  // Each model's bytes, or why it cannot be read. A fault of the whole archive has no name.
  std::map<std::string, std::string> models_in(const std::string& name, const std::string& bytes) {
    folder.write(name, bytes);
    std::map<std::string, std::string> models;
    try {
      for (Archive archive(folder.path(), name); const auto member = archive.next();) {
        if (member->kind != FileKind::kMesh) continue;
        try {
          models[member->path] = archive.read().bytes;
        } catch (const DataError& error) {
          models[member->path] = error.what();
        }
      }
    } catch (const DataError& error) {
      models[""] = error.what();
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

TEST_F(Archives, NoByteOfAZipHeaderCostsAnotherMemberOrHidesItsOwn) {
  const std::string whole = pack("a.zip", {{"a.off", "1"}, {"b.off", solid}, {"c.off", "3"}});
  const std::size_t header = whole.find("PK\3\4", 1);
  for (std::size_t at = header; at < header + 70; ++at) {
    std::string bytes = whole;
    bytes[at] ^= 0x55;
    EXPECT_THAT(
        models_in("a.zip", bytes),
        ElementsAre(Pair("a.off", "1"),
                    Pair("b.off", ::testing::AnyOf(solid, HasSubstr("damaged"), HasSubstr("limit"),
                                                   HasSubstr("locked"))),
                    Pair("c.off", "3")))
        << at - header;
    EXPECT_EQ(open_model(folder.path(), "a.zip/c.off").bytes, "3") << at - header;
  }
  const auto damaged = HasSubstr("damaged");
  EXPECT_THAT(models_in("a.zip", replaced(whole, "PK\3\4", "....")),
              ElementsAre(Pair("a.off", damaged), Pair("b.off", damaged), Pair("c.off", damaged)));
}

TEST_F(Archives, AZipWithoutItsDirectoryGivesItsMembersAndIsReported) {
  const std::string whole = pack("a.zip", {{"a.off", "1"}, {"b.off", "2"}});
  const std::size_t directory = whole.find("PK\1\2");
  for (const std::string& bytes :
       {whole.substr(0, directory + 20), std::string(whole).replace(directory + 50, 60, 60, 'x')}) {
    EXPECT_THAT(models_in("a.zip", bytes), ElementsAre(Pair("", HasSubstr("damaged")),
                                                       Pair("a.off", "1"), Pair("b.off", "2")));
  }
}

TEST_F(Archives, AnEncryptedMemberIsNamedAsSuch) {
  std::string bytes = pack("a.zip", {{"a.off", solid}, {"b.off", "2"}});
  bytes[6] |= 1;
  EXPECT_THAT(models_in("a.zip", bytes),
              ElementsAre(Pair("a.off", HasSubstr("password")), Pair("b.off", "2")));
}

TEST_F(Archives, TheCasesHoldTheirModels) {
  const auto is_off = ::testing::StartsWith("OFF");
  const auto models_of = [&](const std::string& name) {
    return models_in(name, sample("../cases/" + name));
  };
  EXPECT_THAT(models_of("onedrive.7z"), ::testing::SizeIs(3));
  EXPECT_THAT(models_of("onedrive.7z"), ::testing::Each(Pair(::testing::_, is_off)));
  EXPECT_THAT(models_of("skip_65536.7z"),
              ElementsAre(Pair(::testing::_, is_off), Pair(::testing::_, is_off)));
  EXPECT_THAT(models_of("bad_header.zip"),
              ElementsAre(Pair("a.off", is_off), Pair("b.off", HasSubstr("damaged")),
                          Pair("c.off", is_off), Pair("d.off", is_off)));
  const auto accented = models_of("cp437.zip");
  EXPECT_THAT(accented, ElementsAre(Key("Tür.off"), Key("Würfel.gltf")));
  for (const auto& [name, bytes] : accented)
    EXPECT_GT(Mesh(folder / "cp437.zip" / name).info().area, 0);
}

TEST_F(Archives, NamesAreComposedUtf8HoweverTheyAreStored) {
  // Names of ASCII are written without the UTF-8 flag, and then swapped for others as long.
  const std::string plain = pack("a.zip", {{"XXX.off", "1"}, {"z.off", "2"}});
  const std::string flagged = pack("a.zip", {{"\u7acb.off", "1"}, {"z.off", "2"}});
  for (const std::string& bytes :
       {replaced(plain, "XXX", "u\u0308"), replaced(flagged, "\u7acb", "u\u0308"),
        replaced(plain, "XXX", ".\\\x81"), replaced(flagged, "\u7acb", "./\x81")}) {
    EXPECT_THAT(models_in("a.zip", bytes),
                ElementsAre(Pair("z.off", "2"), Pair("\u00fc.off", "1")));
    const ModelFile model = open_model(folder.path(), "a.zip/z.off");
    EXPECT_EQ(model.read_companion("u\u0308.off").bytes, "1");
    EXPECT_EQ(model.read_companion("\u00fc.off").bytes, "1");
  }
  EXPECT_THAT(models_in("a.tar", pack("a.tar", {{"\xFC.off", "1"}})),
              ElementsAre(Key("\u00fc.off")));
}

TEST_F(Archives, RarIsReadAndChecked) {
  for (const int version : {4, 5}) {
    const std::string whole =
        pack_rar(version, {{"d/a.off", solid}, {"notes.txt", "text"}, {"b.off", "second"}});
    EXPECT_THAT(models_in("a.rar", whole),
                ElementsAre(Pair("b.off", "second"), Pair("d/a.off", solid)));
    EXPECT_EQ(open_model(folder.path(), "a.rar/b.off").bytes, "second");
    EXPECT_THAT(models_in("a.rar", replaced(whole, "second", "secand"))["b.off"],
                HasSubstr("damaged"));
    for (const char* cut : {"text", "b.off", "second"}) {
      EXPECT_THAT(models_in("a.rar", whole.substr(0, whole.find(cut) + 2)),
                  ::testing::Contains(Pair(::testing::_, HasSubstr("truncated"))))
          << version << cut;
    }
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
