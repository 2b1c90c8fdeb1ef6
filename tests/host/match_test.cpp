// Matching two meshes, through the library and through the command.
#include "shapedex/match.h"

#include <nlohmann/json.hpp>

#include "host/io/file.h"
#include "shapedex/error.h"
#include "tests/host/command.h"
#include "tests/support/collection.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/public_mesh.h"

namespace shapedex::testing {
namespace {

using nlohmann::json;
using shapes::mesh_of;
using ::testing::HasSubstr;

Vertex applied(const Transform& transform, const Vertex& p) {
  Vertex result;
  for (int i = 0; i < 3; ++i) {
    const auto [x, y, z, shift] = transform[i];
    result[i] = x * p[0] + y * p[1] + z * p[2] + shift;
  }
  return result;
}

double gap(const Vertex& a, const Vertex& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

// Turned, mirrored, three times the size, and far away.
Vertex disguise(const Vertex& p) {
  return {1e4 + 1.8 * p[0] + 2.4 * p[1], -50 + 2.4 * p[0] - 1.8 * p[1], 3 * p[2]};
}

TEST(Match, RecoversAMirroredSimilarityFromOtherSamples) {
  shapes::Random random(1);
  const RawMesh blob = shapes::blob(3, 600);
  const Mesh copy = mesh_of(reordered(shapes::quartered(shapes::mapped(blob, disguise)), random));
  for (const Matching matching : {Matching::kHard, Matching::kSoft, Matching::kRepresentative}) {
    const Match found =
        match(mesh_of(blob), copy, {{.matching = matching}, /*samples_b=*/130, /*seed_b=*/2});
    EXPECT_TRUE(found.mirrored);
    EXPECT_NEAR(found.scale, 1.0 / 3, 1e-6);
    EXPECT_LT(found.largest_residual, 1e-5);
    for (const Vertex& vertex : blob.vertices) {
      ASSERT_LT(gap(applied(found.transform, disguise(vertex)), vertex), 1e-5);
      ASSERT_LT(gap(applied(found.affine, disguise(vertex)), vertex), 0.4);
    }
    double weights = 0;
    double squares = 0;
    for (const auto& [a, b, cost, weight] : found.correspondences) {
      weights += weight;
      squares += weight * std::pow(gap(applied(found.affine, b), a), 2);
    }
    EXPECT_NEAR(weights, matching == Matching::kRepresentative ? 12 : 100, 1e-9);
    EXPECT_NEAR(std::sqrt(squares / weights), found.affine_residual, 1e-9);
    EXPECT_LT(found.affine_residual, 0.4);  // About the spacing of the samples.
  }
}

TEST(Match, CorrespondencesFollowTheTransformWhereASymmetryLeavesAChoice) {
  const RawMesh box = shapes::box({3, 2, 1}, 2);
  shapes::Random random(1);
  for (int seed = 2; seed < 8; ++seed) {
    const Mesh copy = mesh_of(rotated(box, random));
    const Match found = match(mesh_of(box), copy, {.seed_b = seed});
    double gaps = 0;
    double costs = 0;
    for (const auto& [a, b, cost, weight] : found.correspondences) {
      gaps += gap(applied(found.transform, b), a);
      costs += cost;
    }
    const double outliers = 100.0 - found.correspondences.size();
    EXPECT_LT(gaps / 100, 0.4) << seed;  // Across the box, they would be 1 or more.
    EXPECT_NEAR((costs + 0.6 * outliers) / 100, found.aligned_cost, 1e-5);
    EXPECT_EQ(found.cost, match_cost(mesh_of(box), copy, {.seed_b = seed}));
  }
}

TEST(Match, TheAffineTransformFollowsAStretch) {
  const RawMesh blob = shapes::blob(3, 600);
  const auto stretch = [](const Vertex& p) { return Vertex{1.25 * p[0], p[1], 0.85 * p[2]}; };
  const Match found =
      match(mesh_of(blob), mesh_of(shapes::mapped(blob, stretch)), {{.samples = 300}});
  const auto squares = [&](const Transform& transform) {
    double sum = 0;
    for (const Vertex& p : blob.vertices)
      sum += std::pow(gap(applied(transform, stretch(p)), p), 2);
    return sum;
  };
  EXPECT_LT(squares(found.affine), squares(found.transform) / 3);
  EXPECT_GT(found.residual, 0.02);
}

TEST(Match, OutliersGetNoPartnerAndFlatMeshesASoundAffineTransform) {
  const Mesh plate = mesh_of(shapes::plate(3, 1, 2));
  const Mesh ball = mesh_of(shapes::sphere(8));
  EXPECT_EQ(match(plate, ball, {{.outlier_cost = 1}}).correspondences.size(), 100);
  const Match none = match(plate, ball, {{.outlier_cost = 0.125}});
  EXPECT_THAT(none.correspondences, ::testing::IsEmpty());
  EXPECT_EQ(none.cost, 0.125);
  EXPECT_EQ(none.affine, none.transform);

  const Match flat = match(plate, plate, {.seed_b = 2});
  EXPECT_NEAR(gap(applied(flat.affine, {0, 0, 1}), applied(flat.affine, {0, 0, 0})), 1, 1e-6);
  EXPECT_THAT([&] { match(plate, ball, {.samples_b = 3}); }, throws<UsageError>("samples must"));
}

class MatchCommand : public ::testing::Test {
 protected:
  MatchCommand() {
    const RawMesh blob = shapes::blob(3, 300);
    Match identity{};
    for (int i = 0; i < 4; ++i) identity.transform[i][i] = 1;
    write_aligned(mesh_of(blob), identity, folder / "a.obj");
    write_aligned(mesh_of(shapes::mapped(blob, disguise)), identity, folder / "b.off");
  }

  [[nodiscard]] Outcome run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "match");
    return Command(folder.path(), std::move(arguments)).wait();
  }

  const ScratchFolder folder;
};

TEST_F(MatchCommand, WritesAnAlignedMeshInEachFormat) {
  for (const char* file : {"on.obj", "on.ply", "on.off", "on.stl", "on.obj"}) {
    ASSERT_EQ(run({"a.obj", "b.off", "--aligned", file}).status, 0) << file;
    const json again = json::parse(run({"a.obj", file, "--format", "json"}).out);
    EXPECT_EQ(again["mirrored"], false);
    for (int i = 0; i < 16; ++i) EXPECT_NEAR(again["transform"][i / 4][i % 4], i % 5 == 0, 1e-5);
  }
}

TEST_F(MatchCommand, PrintsAndDrawsCorrespondences) {
  const Outcome outcome = run({"--samples", "30,40", "a.obj", "b.off", "--seed", "1,2", "--frame",
                               "centre", "--gamma", "auto", "--alpha", "3,2,1", "--outlier-cost",
                               "1", "--lines", "lines.obj", "--format", "json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(json::parse(outcome.out)["correspondences"].size(), 30);
  EXPECT_THAT(read_file(folder / "lines.obj"), ::testing::EndsWith("\nl 59 60\n"));
  EXPECT_THAT(run({"a.obj", "a.obj", "--lines", "lines.ply", "--format", "csv"}).out,
              ::testing::StartsWith("a_x,a_y,a_z,b_x,b_y,b_z,cost,weight\n"));
  EXPECT_THAT(read_file(folder / "lines.ply"), HasSubstr("element edge 100\n"));
}

TEST_F(MatchCommand, LeavesOtherFilesAloneAndNamesEachMistake) {
  folder.write("mine.obj", "v 0 0 0\n");
  const std::string before = read_file(folder / "a.obj");
  for (const auto& [words, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--aligned", "mine.obj"}, "left alone"},
           {{"--aligned", "./a.obj"}, "named twice"},
           {{"--aligned", "x.obj", "--lines", "x.obj"}, "named twice"},
           {{"--lines", "x.stl"}, "must end in"},
           {{"--gamma", "1,2"}, "three numbers"},
           {{"--samples", "100000"}, "from 4 to 512"},
           {{"--preset", "paper"}, "no shape contexts"}}) {
    std::vector<std::string> arguments{"a.obj", "b.off"};
    arguments.insert(arguments.end(), words.begin(), words.end());
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(read_file(folder / "mine.obj"), "v 0 0 0\n");
  EXPECT_EQ(read_file(folder / "a.obj"), before);
  EXPECT_THAT(run({"a.obj", "mine.obj"}).err, HasSubstr("mine.obj: it has no faces"));
}

}  // namespace
}  // namespace shapedex::testing
