#include "shapedex/classify.h"

#include "host/search/class_means.h"
#include "host/search/list_searcher.h"
#include "kernels/octahedron.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

TEST(Classify, EveryMethodLabelsNewShapes) {
  const Collection known(72, 200);
  const Collection unknown(36, 200, 2);
  const Index index = known.index();
  const Index queries = unknown.index();
  for (const ClassifyRequest& request :
       {ClassifyRequest{}, ClassifyRequest{.metric = {.rerank = true}},
        ClassifyRequest{.method = ClassifyBy::kClassMeans},
        ClassifyRequest{.method = ClassifyBy::kClassMeans,
        .metric = {.distinguish_mirrors = true}}}) {
    const Classifier classifier(index, request);
    const std::vector<Prediction> found = classifier.classify(queries);
    ASSERT_EQ(found.size(), queries.size());
    int right = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      right += queries.names()[i].starts_with("models/" + found[i].label + "/") ? 1 : 0;
      EXPECT_GT(found[i].confidence, 0.1);
      EXPECT_LE(found[i].confidence, 1);
    }
    EXPECT_GE(right, 32);
    const Prediction from_mesh =
        classifier.classify(std::array{Mesh(unknown / queries.names()[5])}, {.threads = 1}).at(0);
    EXPECT_EQ(from_mesh.label, found[5].label);
    EXPECT_EQ(from_mesh.distance, found[5].distance);
  }
}

TEST(Classify, TheMeanOfOneShapeUnderManyTransformsIsThatShape) {
  const Collection folder(1, 200);
  const Index index = folder.index(Recipe::preset("visible"));
  const Encoder& encoder = *index.snapshot().encoder;
  const Record original = contents(folder / "db.idx").begin()->second;
  std::vector<Record> records;
  for (std::size_t transform = 0; transform < kernels::kTransformCount; transform += 7) {
    Record& record = records.emplace_back(original);
    for (std::size_t c = 0; c < encoder.recipe().channels.size(); ++c) {
      std::size_t offset = 0;
      for (const Field& field : encoder.fields().first(histogram(encoder, c).field()))
        offset += field.bytes;
      const kernels::Symmetry& symmetry = histogram(encoder, c).symmetry();
      const auto moved = symmetry.permutation((transform + c) % symmetry.transforms());
      for (std::size_t pose = 0; pose < symmetry.poses; ++pose, offset += 2 * moved.size()) {
        for (std::size_t bin = 0; bin < moved.size(); ++bin)
          original.copy(&record[offset + 2 * bin], 2, offset + 2 * moved[bin]);
      }
    }
  }
  const HeldModels members(encoder.fields(), records);
  const HeldModels mean(encoder.fields(), std::array{class_mean(encoder, Distance(encoder, {}),
                                                                members.models(), [] {})});
  run_call({}, [&](Call& call) {
    const Comparison comparison(
        mean.models(), Columns(encoder, {.size_weight = 1}, members.models(), call), 1, call);
    EXPECT_THAT(comparison.distances({0, 1}, {0, records.size()}),
                ::testing::Each(::testing::Lt(0.02)));
  });
}

TEST(Classify, NearerModelsOutvoteMoreButFartherOnesAndUnlabelledOnesDoNotVote) {
  const Collection folder(48, 200);
  const Index index = folder.index(small_recipe());
  const fs::path labels = folder.write(
      "labels.csv", "ring_000,NA\nring_001,few\ngear_000,many\ngear_001,many\ngear_002,many\n");
  const Prediction found = Classifier(index, {.labels = {labels}})
                               .classify(std::array{Mesh(folder.meshes() / "ring/ring_000.off")})
                               .at(0);
  EXPECT_EQ(found.label, "few");
  EXPECT_GT(found.distance, 0);
}

TEST(Classify, WrongRequestsAreRefused) {
  const Collection folder(3, 30);
  const Collection other(3, 30);
  const Index index = folder.index(small_recipe());
  EXPECT_THAT([&] { Classifier(index, {.labels = {.pattern = "absent"}}); },
              throws<DataError>("no model has a class"));
  EXPECT_THROW(Classifier(index, {.k = 0}).classify(index), UsageError);
  EXPECT_THAT([&] { return Classifier(index, {}).classify(other.index()); },
              throws<UsageError>("different recipes"));
}

}  // namespace
}  // namespace shapedex::testing
