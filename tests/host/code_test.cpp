// Compact codes, through the public functions.
#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "host/io/npy.h"
#include "shapedex/arrays.h"
#include "shapedex/classify.h"
#include "shapedex/error.h"
#include "shapedex/verify.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

template <class Value>
struct NpyArray {
  explicit NpyArray(const fs::path& file) {
    const std::string whole = read_file(file);
    std::string_view bytes = whole;
    for (const auto side : NpyHeader::take(bytes).shape) shape.push_back(side);
    values.resize(bytes.size() / sizeof(Value));
    std::memcpy(values.data(), bytes.data(), bytes.size());
  }

  std::vector<std::size_t> shape;
  std::vector<Value> values;
};

// What docs/reference/indexing.md tells users to do with an export.
double exported_distance(const fs::path& folder, const std::vector<std::string>& channels,
                         std::size_t a, std::size_t b, std::size_t transforms) {
  std::vector<double> squares(2 * transforms);
  for (const std::string& name : channels) {
    const NpyArray<float> code(folder / fmt::format("channel_{}.npy", name));
    const fs::path table = folder / fmt::format("transforms_{}.npy", name);
    const std::vector<std::int32_t> moves =
        fs::exists(table) ? NpyArray<std::int32_t>(table).values : std::vector<std::int32_t>();
    const std::size_t size = code.shape.back();
    const std::size_t poses = moves.empty() ? 1 : 2;
    for (std::size_t way = 0; way < squares.size(); ++way) {
      const float* const first = &code.values[(a * poses + way % poses) * size];
      const float* const second = &code.values[(b * poses + way % poses) * size];
      for (std::size_t v = 0; v < size; ++v) {
        const std::size_t at = 2 * (way / 2 * size + v);
        const double moved = moves.empty() ? first[v] : moves[at + 1] * first[moves[at]];
        squares[way] += std::pow(moved - second[v], 2);
      }
    }
  }
  return std::sqrt(std::ranges::min(squares));
}

TEST(CompactCode, DistancesAreThoseOfTheExportedArraysUnderTheExportedTransforms) {
  const Collection folder(5, 200);
  const Index index = folder.index();
  index.export_to(folder / "arrays");
  for (const std::vector<std::string>& channels :
       {channel_names(index.recipe()), {"N"}, {"O", "L"}, {"H", "I"}}) {
    for (const bool invariant : {true, false}) {
      const DistanceMatrix found = distance_matrix(index, {.metric = {channels, invariant}});
      for (std::size_t b = 0; b < index.size(); ++b) {
        EXPECT_NEAR(found.distances.values[index.size() + b],
                    exported_distance(folder / "arrays", channels, 1, b, invariant ? 48 : 1), 1e-5)
            << channels[0] << invariant << b;
      }
    }
  }
}

TEST(CompactCode, AModelTakesAtMost1200Bytes) {
  EXPECT_LE(Encoder(Recipe::standard()).record_bytes(), 1200);
}

TEST(CompactCode, NeighboursAreTheSortedRowsOfTheMatrixEvenAmongCopies) {
  const Collection folder(70, 60);
  const std::string copy = shapes::off_text(shapes::blob(1, 60));
  for (int i = 0; i < 6; ++i)
    folder.write(fmt::format("models/copy{}.off", i), copy + std::string(i, '\n'));
  const Index index = folder.index();
  for (const Metric& metric : {Metric(), Metric{.channels = {"N", "I"}}, Metric{.size_weight = 0.3},
                               Metric{.distinguish_mirrors = true}, Metric{.rerank = true}}) {
    const DistanceMatrix matrix = distance_matrix(index, {.metric = metric});
    const std::span all(matrix.distances.values.get(), index.size() * index.size());
    for (const Search& search :
         {Search{.k = 3, .metric = metric}, Search{.k = 200, .metric = metric},
          Search{.k = SIZE_MAX, .radius = 0.5, .metric = metric}}) {
      EXPECT_EQ(all_neighbors(index, search), ranking_of(all, index.size(), search, true));
      if (metric.rerank) continue;
      EXPECT_EQ(all_neighbors(index, search, {.threads = 1}, Index(folder / "db.idx")),
                ranking_of(all, index.size(), search, false));
    }
  }
}

TEST(CompactCode, CalibrationFitsAnyCollectionAlikeOnAnyThreadsAndMixesWithOtherKinds) {
  for (const std::size_t models : {1, 24}) {
    const Collection folder(models, 100);
    const std::array paths{folder.meshes()};
    Recipe draft = small_visible_recipe();
    draft.channels[0].square_root = false;
    draft.channels[0].values = 24;
    const Recipe fitted = calibrate(paths, draft).recipe;
    EXPECT_EQ(fitted.channels[0].axes, draft.channels[0].axes);
    EXPECT_EQ(calibrate(paths, draft, {.threads = 1}).recipe.channels[0], fitted.channels[0]);
    EXPECT_EQ(Recipe::parse(fitted.toml(), "text"), fitted);

    const Collection others(24, 100, 2);
    const Index index = others.index(fitted);
    const auto row_of = [&](const Metric& metric) {
      const DistanceMatrix matrix = distance_matrix(index, {.metric = metric});
      return std::vector(matrix.distances.values.get(), matrix.distances.values.get() + 24);
    };
    std::vector<std::string> rest = channel_names(fitted);
    rest.erase(rest.begin());
    const std::vector<float> code = row_of({{fitted.channels[0].name}});
    const std::vector<float> densities = row_of({rest});
    const std::vector<float> both = row_of({});
    EXPECT_GT(code[12], 0.1);
    for (std::size_t i = 0; i < both.size(); ++i) EXPECT_EQ(both[i], code[i] + densities[i]);
  }
}

TEST(CompactCode, AnUnsoundRecipeIsRefusedWithItsCause) {
  const auto refusal = [](const auto& spoil, std::string_view cause) {
    Recipe recipe = Recipe::standard();
    spoil(recipe.channels[1]);
    EXPECT_THAT([&] { Encoder{recipe}; }, throws<DataError>(std::string(cause)));
  };
  refusal([](Channel& c) { c.projection.clear(); }, "`shapedex calibrate` fits one");
  refusal([](Channel& c) { c.projection[3][0] = '?'; }, "not Base64");
  refusal([](Channel& c) { c.projection.pop_back(); }, "remove its projection");
  refusal([](Channel& c) { c.axes[0].bins = 4; }, "remove its projection");
  refusal([](Channel& c) { c.values = 30; }, "more values than it asks for");
  refusal([](Channel& c) { c.values = 0; }, "from 1 to 1024");
  refusal([](Channel& c) { c.square_root = true; }, "always takes square roots");
  refusal([](Channel& c) { c.surface = SurfaceKind::kTriangles; }, "of one surface");

  const Collection folder(2, 60);
  Recipe draft = Recipe::standard();
  draft.channels[2].axes[0].bandwidth.clear();
  EXPECT_THAT([&] { calibrate(std::array{folder.meshes()}, draft); },
              throws<DataError>("needs its ranges and bandwidths"));
}

TEST(CompactCode, TheMeanOfTurnedAndMirroredCopiesIsThatShape) {
  const Collection folder(0, 0);
  shapes::Random random(3);
  for (int i = 0; i < 12; ++i) {
    const RawMesh shape = shapes::mapped(shapes::blob(1 + i % 2, 300), [&](const Vertex& p) {
      return Vertex{i % 3 == 0 ? -p[0] : p[0], p[1], p[2]};
    });
    folder.write(fmt::format("models/{}/{:02}.off", i % 2, i),
                 shapes::off_text(shapes::rotated(shape, random)));
  }
  const Index index = folder.index();
  const std::vector<Prediction> found =
      Classifier(index, {.method = ClassifyBy::kClassMeans}).classify(index);
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].label, i < 6 ? "0" : "1");
    EXPECT_LT(found[i].distance, 0.06);
  }
}

TEST(CompactCode, VerifyHoldsItToTheLoopAndToFloat64) {
  const Collection folder(0, 0);
  for (int seed = 1; seed <= 3; ++seed)
    folder.write(fmt::format("models/{}.off", seed), shapes::off_text(shapes::blob(seed, 100)));
  folder.index();
  std::vector<std::string> tests;
  for (const Check& check : verify_index(folder / "db.idx", 3).checks) {
    EXPECT_TRUE(check.passed()) << check.test << ' ' << check.worst;
    tests.push_back(check.test);
  }
  EXPECT_THAT(tests, ::testing::IsSupersetOf({"distances against the 96-fold loop",
                                              "code against float64 (share of its length)"}));
}

TEST(CompactCode, AnIndexOfTheFormerDefaultIsToldWhichPresetItHas) {
  const Collection folder(1, 60);
  Recipe former = Recipe::preset("visible");
  former.name = "default";
  folder.index(former);
  EXPECT_THAT([&] { folder.index(); }, throws<Error>("the same as the preset 'visible'"));
  EXPECT_EQ(folder.index(Recipe::preset("visible")).size(), 1);
}

}  // namespace
}  // namespace shapedex::testing
