// Pruning, and drives inside a root. A link to a folder in /dev/shm stands for a mounted one.
#include <unistd.h>

#include "host/store/catalog.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"

namespace shapedex::testing {
namespace {

class Drive : public ::testing::Test {
 protected:
  void SetUp() override {
    struct stat here {
    }, there{};
    if (stat(collection.path().c_str(), &here) != 0 || stat("/dev/shm", &there) != 0 ||
        here.st_dev == there.st_dev || access("/dev/shm", W_OK) != 0) {
      GTEST_SKIP() << "there is no second file system";
    }
    shapes::write_collection(drive, 8, 60, 2);
    plug_in();
    ASSERT_EQ(update().models, 12);
  }
  ~Drive() override {
    std::error_code error;
    fs::remove_all(drive, error);
  }

  void plug_in() const {
    fs::remove_all(mount_point);
    fs::create_directory_symlink(drive, mount_point);
  }
  IndexSummary update(bool force = false) {
    return update_index(db, {.paths = {collection.meshes()}, .prune = true, .force = force});
  }
  void change_recorded_id() const {
    Database(Catalog::path_in(db), false).run("UPDATE drives SET id = id + 1");
  }

  const Collection collection{4, 60};
  const fs::path db = collection / "db.idx";
  const fs::path mount_point = collection.meshes() / "usb";
  const fs::path drive = "/dev/shm" / collection.path().filename();
};

TEST_F(Drive, ItsModelsStayWhateverItLeavesBehind) {
  fs::remove(mount_point);
  EXPECT_EQ(update().missing, 8);
  fs::create_directory(mount_point);
  EXPECT_EQ(update().missing, 8);
  collection.write(mount_point / "not-mounted.txt", "");
  EXPECT_EQ(update().missing, 8);

  fs::remove_all(collection.meshes() / "bowl");
  EXPECT_EQ(update().pruned, 1);
  EXPECT_EQ(update(true).pruned, 8);
  EXPECT_TRUE(Catalog(db).drives().empty());
}

TEST_F(Drive, AMergedIndexKnowsItToo) {
  merge_indexes(std::array{db}, collection / "merged.idx");
  fs::remove(mount_point);
  EXPECT_EQ(update_index(collection / "merged.idx", {.paths = {collection.meshes()}, .prune = true})
                .missing,
            8);
}

TEST_F(Drive, WhatIsDeletedFromItIsPrunedEvenIfItsIdHasChanged) {
  fs::remove_all(drive / "chair");
  EXPECT_EQ(update().pruned, 1);
  change_recorded_id();
  fs::remove_all(drive / "gear");
  EXPECT_EQ(update().pruned, 1);
}

TEST_F(Drive, AnotherInItsPlaceIsNotTakenForIt) {
  change_recorded_id();
  fs::remove_all(drive);
  shapes::write_collection(drive / "other", 40, 60, 3);
  for (int run = 0; run < 2; ++run) EXPECT_EQ(update().missing, 8);
}

TEST(UnrecordedDrive, AnEmptiedFolderOrALinkIntoOneTakesForce) {
  const Collection collection(4, 60);
  shapes::write_collection(collection.meshes() / "usb", 3, 60, 2);
  collection.write("elsewhere/a.off", shapes::off_text(shapes::blob(1, 60)));
  fs::create_symlink(collection / "elsewhere/a.off", collection.meshes() / "a.off");
  collection.index();
  fs::remove_all(collection.meshes() / "usb");
  fs::create_directory(collection.meshes() / "usb");
  fs::remove(collection / "elsewhere/a.off");
  fs::remove(collection.meshes() / "airplane/airplane_000.off");  // The only one there.
  IndexRequest request{.paths = {collection.meshes()}, .prune = true};
  const IndexSummary summary = update_index(collection / "db.idx", request);
  EXPECT_EQ(summary.missing, 4);
  EXPECT_EQ(summary.pruned, 1);
  request.force = true;
  EXPECT_EQ(update_index(collection / "db.idx", request).pruned, 4);
}

}  // namespace
}  // namespace shapedex::testing
