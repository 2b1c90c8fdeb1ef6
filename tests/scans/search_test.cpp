// Indexes with views, and finding a model from a scan.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "shapedex/duplicates.h"
#include "tests/host/command.h"
#include "tests/scans/simulated.h"
#include "tests/support/collection.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

using ::testing::HasSubstr;

std::string obj_of(const RawMesh& mesh) {
  std::string text;
  for (const Vertex& v : mesh.vertices) text += fmt::format("v {} {} {}\n", v[0], v[1], v[2]);
  for (const kernels::Face& f : mesh.faces)
    text += fmt::format("f {} {} {}\n", f.a + 1, f.b + 1, f.c + 1);
  return text;
}

std::string obj_of(const Simulated& scan) {
  RawMesh points;
  for (std::size_t i = 0; i < scan.values.size(); i += 3)
    points.vertices.push_back({scan.values[i], scan.values[i + 1], scan.values[i + 2]});
  return obj_of(points);
}

// Look-alikes of a block and of a tube, among other shapes.
class ScanSearch : public ::testing::Test, public Collection {
 protected:
  ScanSearch() : Collection(12, 300) {
    write("models/block.obj", obj_of(block()));
    write("models/copy/block.obj", obj_of(block()));
    write("models/wider_hole.obj", obj_of(block(3.6)));
    write("models/larger.obj", obj_of(shapes::scaled(block(), 1.05)));
    for (const int length : {30, 34, 40})
      write(fmt::format("models/tube{}.obj", length), obj_of(shapes::tube(8, 2, length, {48})));
    update_index(path() / "views.idx", {.paths = {meshes()}, .views = true});
  }

  [[nodiscard]] std::vector<std::string> found(const RawMesh& scanned, const Nearest& nearest,
                                               const Options& options = {}) const {
    const Index index(path() / "views.idx");
    std::vector<std::string> names;
    for (const ScanMatch& match :
         ScanSearcher(index).query(Simulated(view_of(scanned)).cloud(), nearest, {}, options))
      names.emplace_back(index.name(match.model));
    return names;
  }

  [[nodiscard]] Outcome run(std::vector<std::string> words) const {
    return Command(path(), std::move(words)).wait();
  }
};

TEST_F(ScanSearch, TellsLookAlikesApartAndHonoursFilters) {
  using ::testing::ElementsAre;
  EXPECT_THAT(found(block(), {.k = 3}),
              ElementsAre("models/block.obj", "models/copy/block.obj", "models/wider_hole.obj"));
  EXPECT_THAT(found(block(3.6), {.k = 1}), ElementsAre("models/wider_hole.obj"));
  EXPECT_THAT(found(shapes::tube(8, 2, 34, {48}), {.k = 1}), ElementsAre("models/tube34.obj"));
  EXPECT_THAT(found(block(), {.k = 2, .fold_copies = true}),
              ElementsAre("models/block.obj", "models/wider_hole.obj"));
  EXPECT_THAT(found(block(), {.filter = {.under = {"models/copy"}}}),
              ElementsAre("models/copy/block.obj"));

  write("models/wider_hole.obj", obj_of(block(5)));
  std::string skipped;
  const Options listening{.skipped = [&](auto name, auto) { skipped += name; }};
  EXPECT_THAT(found(block(3.6), {.k = 1}, listening), ElementsAre("models/block.obj"));
  EXPECT_EQ(skipped, "models/wider_hole.obj");
}

TEST_F(ScanSearch, ViewsChangeNoOtherAnswerAndAreRemembered) {
  const Index plain = index();
  const Index with_views(path() / "views.idx");
  EXPECT_EQ(all_neighbors(with_views, {}), all_neighbors(plain, {}));
  EXPECT_EQ(all_neighbors(with_views, {}, {}, plain), all_neighbors(plain, {}, {}, with_views));
  EXPECT_THAT([&] { ScanSearcher{plain}; }, throws<UsageError>("--views"));
  EXPECT_THAT([&] { update_index(path() / "db.idx", {.paths = {meshes()}, .views = true}); },
              throws<UsageError>("new index"));
  EXPECT_LE(with_views.snapshot().encoder->stored_bytes(), 64'000);

  write("models/new.obj", obj_of(block(6)));
  update_index(path() / "views.idx", {.paths = {meshes()}, .recipe = Recipe::standard()});
  update_index(path() / "one.idx", {.paths = {meshes()}, .views = true}, {.threads = 1});
  EXPECT_TRUE(contents(path() / "one.idx") == contents(path() / "views.idx"));
  EXPECT_EQ(found(block(6), {.k = 1}).at(0), "models/new.obj");
}

TEST_F(ScanSearch, TheCommandsTakeAScan) {
  const Simulated scan(view_of(block()), 0.001);
  write("scan.obj", obj_of(scan));
  const auto json_of = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"scan.obj", "--scan-unit", "m", "--format", "json"});
    return nlohmann::json::parse(run(words).out);
  };
  const nlohmann::json row = json_of({"query", "views.idx", "--partial"}).at(0);
  EXPECT_EQ(row["match"], "models/block.obj");
  EXPECT_EQ(row["fits"], true);
  for (const auto& one : {row, json_of({"match", "models/block.obj", "--aligned", "laid.ply"}),
                          json_of({"diff", "models/block.obj", "--coloured", "wear.ply"})})
    EXPECT_LT(scan.error_of(one["transform"].get<Transform>()), kScanNoise);
  EXPECT_NEAR(Mesh(path() / "laid.ply").info().extent[0], 60, 1.5);

  write("cup.obj", obj_of(Simulated(view_of(shapes::cup(20, 3, 30, 2, {32})))));
  EXPECT_THAT(run({"query", "views.idx", "cup.obj", "--partial"}).err, HasSubstr("nothing fits"));
  EXPECT_EQ(run({"query", "views.idx", "cup.obj", "--partial", "--rerank"}).status, 2);
}

TEST_F(ScanSearch, CloudsAreNeverCopiesByTheirDiscsAndAreSkippedByRecipesForTriangles) {
  // They differ in one point, which no disc shows.
  const std::string points = obj_of(Simulated(view_of(block())));
  write("clouds/a.obj", points);
  write("clouds/b.obj", points + "v 9000 0 0\n");
  write("clouds/block.obj", obj_of(block()));
  ASSERT_EQ(run({"index", "clouds", "-o", "clouds.idx"}).status, 0);
  EXPECT_THAT(find_duplicates(Index(path() / "clouds.idx"), {}).pairs, ::testing::IsEmpty());
  const Outcome paper = run({"index", "clouds", "-o", "paper.idx", "--preset", "paper"});
  EXPECT_EQ(paper.status, 3);
  EXPECT_THAT(paper.err, HasSubstr("needs triangles"));
  EXPECT_EQ(Index(path() / "paper.idx").size(), 1);
}

}  // namespace
}  // namespace shapedex::testing
