// An index from before a reader was mended describes that reader's files again.
#include "host/ingest/walker.h"
#include "host/io/file.h"
#include "host/store/writer.h"
#include "tests/mesh/packing.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

TEST(Reread, FilesThatTheFirstReleaseMisreadAreDescribedAgainOnce) {
  const Collection folder(2, 60);
  const fs::path db = folder / "db.idx";
  const auto bytes = [](const char* name) { return read_file(fs::path(SHAPEDEX_CASES) / name); };
  const std::string project = bytes("bambu_negative.3mf");
  const std::string member = bytes("slic3r_scaled.amf");
  const fs::path loose = folder.write("models/a.3mf", project);
  const fs::path archive = folder.write("models/b.zip", pack("b.zip", {{"c.amf", member}}));
  let_files_settle();
  folder.index();
  const std::map<std::string, Record> right = contents(db);

  // The stamps and hashes that the first release stored, with another model's descriptor.
  run_call({}, [&](Call& call) {
    IndexWriter writer(db, std::nullopt, call);
    const auto store = [&](const char* name, const fs::path& file, const ContentHash& hash) {
      struct stat status {};
      ASSERT_EQ(stat(file.c_str(), &status), 0);
      ASSERT_FALSE(writer.add({name, 0, stamp_of(status), 0, hash, ""}, hash));
      writer.add_shape(hash, {{right.rbegin()->second}, {.area = 1}});
    };
    store("models/a.3mf", loose, content_hash(project, short_hash("3mf")));
    store("models/b.zip/c.amf", archive, content_hash(member, short_hash("amf")));
    writer.with_catalog([](Catalog& catalog) { catalog.put_archive("models/b.zip", 1); });
    writer.commit();
    return 0;
  });
  ASSERT_NE(contents(db), right);

  const auto update = [&] {
    const IndexSummary done =
        update_index(db, {.paths = {folder.meshes()}}, {.device = Device::kCpu});
    return std::pair(done.unchanged, done.missing);
  };
  EXPECT_THAT(update(), ::testing::Pair(2, 0));
  EXPECT_EQ(contents(db), right);
  EXPECT_THAT(update(), ::testing::Pair(4, 0));
}

}  // namespace
}  // namespace shapedex::testing
