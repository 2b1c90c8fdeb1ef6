// Matching compact codes, against the plain 96-fold loop.
#include "kernels/cpu/codes.h"

#include <tbb/parallel_for.h>

#include <limits>
#include <numeric>
#include <random>

#include "kernels/code/random.h"
#include "kernels/reference/codes.h"
#include "tests/backend/backend_test.h"

namespace shapedex::testing {
namespace {

namespace code = kernels::code;
using HitLists = std::vector<std::vector<kernels::Hit>>;

constexpr float kNoLimit = std::numeric_limits<float>::infinity();
constexpr code::Sizes kUsualSizes{{27, 28, 1, 15, 3, 15, 1, 6}, 128};
// With no triples, a search is quick even in the emulator. Few values make many ties.
constexpr code::Sizes kPlainSizes{{}, 3};

std::vector<float> code_matrix(code::Backend& codes, const code::Metric& metric, code::Models rows,
                               code::Models columns) {
  std::vector<float> matrix(rows.size() * columns.size(), -1);
  codes.prepare(metric, columns)
      ->distances(rows, {0, columns.size()}, matrix.data(), columns.size());
  return matrix;
}

std::vector<float> plain_matrix(const code::Metric& metric, code::Models rows,
                                code::Models columns) {
  return code_matrix(*kernels::reference::make_code_backend(), metric, rows, columns);
}

HitLists sorted_rows(const std::vector<float>& matrix, code::Range columns, std::size_t k,
                     std::span<const float> limits, bool without_self = false) {
  HitLists lists(limits.size());
  for (std::size_t row = 0; row < lists.size(); ++row) {
    for (std::uint32_t column = columns.begin; column < columns.end; ++column) {
      const float distance = matrix[row * (matrix.size() / lists.size()) + column];
      if (distance <= limits[row] && !(without_self && column == row))
        lists[row].push_back({distance, column});
    }
    kernels::keep_nearest(lists[row], k);
  }
  return lists;
}

void copy_turned(std::span<const std::int8_t> from, const std::vector<code::Move>& moves,
                 std::span<std::int8_t> to) {
  for (std::size_t i = 0; i < moves.size(); ++i) to[i] = moves[i].sign * from[moves[i].from];
}

TEST_P(Backend, CodeDistancesAtAwkwardCountsAreThoseOfThePlainLoop) {
  const code::RandomCodes all(kUsualSizes, 140, 1);
  for (const auto& [rows, columns] :
       {std::pair(0, 5), {5, 0}, {1, 1}, {31, 33}, {33, 15}, {129, 17}}) {
    const code::Models a = all.models().part({140U - rows, 140});
    const code::Models b = all.models().part({0, 0U + columns});
    EXPECT_EQ(code_matrix(backend->codes(), all.metric(), a, b), plain_matrix(all.metric(), a, b))
        << rows << " x " << columns;
  }
}

TEST_P(Backend, CodesOfAwkwardSizesMatchUnderEachGroup) {
  const std::vector<code::Sizes> all_sizes{kUsualSizes,
                                           {{0, 1}, 0},
                                           {{0, 0, 0, 0, 0, 0, 1}, 1},
                                           {{}, 65},
                                           {{3, 1, 2, 5, 1, 3, 1, 1}, 17, 1},
                                           {{20, 30, 5, 20, 5, 20, 3, 27}, 600}};
  for (const code::Sizes& sizes : all_sizes) {
    const code::RandomCodes all(sizes, 28, 2);
    code::Metric metric = all.metric();
    for (const std::size_t transforms : {48, 24, 1}) {
      metric.transforms = transforms;
      const code::Models rows = all.models().part({19, 28});
      EXPECT_EQ(code_matrix(backend->codes(), metric, rows, all.models()),
                plain_matrix(metric, rows, all.models()))
          << sizes.values() << " values, " << transforms << " transforms";
    }
  }
}

TEST_P(Backend, ATurnedCodeIsAtNoDistanceUnderJustTheTransformsAllowed) {
  code::RandomCodes all(kUsualSizes, 48, 3);
  for (std::size_t g = 1; g < 48; ++g)
    copy_turned(all.record(0), kUsualSizes.moves(kernels::transforms()[g]), all.record(g));
  code::Metric metric = all.metric();
  for (const std::size_t transforms : {48, 24, 1}) {
    metric.transforms = transforms;
    const auto row = code_matrix(backend->codes(), metric, all.models().part({0, 1}), all.models());
    for (std::size_t g = 0; g < 48; ++g) EXPECT_EQ(row[g] == 0, g < transforms) << g;
  }
}

TEST_P(Backend, MirroredModelsAreComparedAsTheirMirrorImages) {
  code::RandomCodes given(kUsualSizes, 35, 4);
  code::RandomCodes images(kUsualSizes, 35, 4);
  std::vector<std::uint8_t> mirrored(35);
  for (const std::size_t model : {0, 3, 4, 9, 15, 33}) {
    mirrored[model] = 1;
    copy_turned(given.record(model), kUsualSizes.moves(code::kMirror), images.record(model));
  }
  const code::Models models{given.models().records, mirrored};
  code::Metric metric = given.metric();
  for (const std::size_t transforms : {24, 1}) {
    metric.transforms = transforms;
    const auto expected = plain_matrix(metric, images.models().part({2, 12}), images.models());
    EXPECT_EQ(code_matrix(backend->codes(), metric, models.part({2, 12}), models), expected);
    EXPECT_EQ(plain_matrix(metric, models.part({2, 12}), models), expected);
    EXPECT_NE(plain_matrix(metric, given.models().part({2, 12}), given.models()), expected);
  }
}

TEST_P(Backend, SomeChannelsOfACodeMatchAsIfTheyWereAlone) {
  const std::vector<code::Sizes> channels{
      {{9, 9, 1, 5, 0, 4, 0, 2}}, {{}, 21}, {{4, 5, 0, 3, 1, 0, 1, 1}}, {{}, 30}};
  const code::Layout layout(channels);
  const code::RandomCodes whole(layout.sizes(), 19, 5);
  for (const std::vector<std::size_t>& chosen :
       {std::vector<std::size_t>{0}, {1}, {2}, {3}, {2, 3}, {0, 1, 2}}) {
    std::vector<code::Sizes> kept;
    for (const std::size_t channel : chosen) kept.push_back(channels[channel]);
    const code::Layout smaller(kept);
    code::RandomCodes alone(smaller.sizes(), 19, 0);
    for (std::size_t model = 0; model < 19; ++model) {
      std::vector<kernels::Code> codes;
      for (const std::size_t channel : chosen) {
        codes.emplace_back();
        for (const std::uint32_t place : layout.places(channel))
          codes.back().push_back(whole.models().records[model][place]);
      }
      std::ranges::copy(smaller.record(codes), alone.record(model).begin());
    }
    code::Metric metric = whole.metric();
    metric.used = layout.values_of(chosen);
    EXPECT_EQ(code_matrix(backend->codes(), metric, whole.models(), whole.models()),
              plain_matrix(alone.metric(), alone.models(), alone.models()))
        << ::testing::PrintToString(chosen);
  }
}

TEST_P(Backend, TheLargestValuesOfACodeNeverSaturate) {
  constexpr code::Sizes kSizes{{4, 4, 2, 2, 2, 2, 2, 2}, 600};
  code::RandomCodes all(kSizes, 64, 6);
  std::mt19937 random(6);
  const auto largest = [&] { return random() % 2 == 0 ? 127 : -127; };
  for (std::size_t model = 0; model < 56; ++model) {  // The rest stay usual, in the same tiles.
    const auto record = all.record(model);
    std::ranges::fill(record, 0);
    for (std::size_t pose = 0; pose < 2; ++pose) {
      const std::size_t first = 60 * pose + 20 * (random() % 3) + model / 4 % 10 * 2;
      record[first] = largest();
      record[first + 1] = largest();
      record[first + 2 == 120 ? 60 : first + 2] = pose == 0 ? 0 : 22;  // 180.95 long in all.
    }
    for (std::int8_t& value : record.subspan(kSizes.turning_values()))
      value = model % 4 == 0 ? 127 : model % 4 == 1 ? -127 : model % 4 == 2 ? largest() : 1;
  }
  code::Metric metric = all.metric();
  for (const std::size_t transforms : {48, 1}) {
    metric.transforms = transforms;
    EXPECT_EQ(code_matrix(backend->codes(), metric, all.models(), all.models()),
              plain_matrix(metric, all.models(), all.models()));
  }
}

TEST_P(Backend, DamagedCodesGetSomeDistanceAndLeaveTheOthersAlone) {
  code::RandomCodes all(kUsualSizes, 20, 7);
  const auto before = plain_matrix(all.metric(), all.models(), all.models());
  std::mt19937 random(7);
  for (std::size_t model = 0; model < 6; ++model) {
    for (std::int8_t& value : all.record(model)) value = model < 2 ? -128 + 255 * model : random();
  }
  const auto after = code_matrix(backend->codes(), all.metric(), all.models(), all.models());
  for (std::size_t pair = 0; pair < after.size(); ++pair) {
    EXPECT_TRUE(after[pair] >= 0 && after[pair] < kNoLimit) << pair;
    EXPECT_TRUE(std::min(pair / 20, pair % 20) < 6 || after[pair] == before[pair]) << pair;
  }
  const auto prepared = backend->codes().prepare(all.metric(), all.models());
  for (const auto& hits : prepared->nearest(all.models(), {0, 20}, 20, std::vector(20, kNoLimit)))
    EXPECT_EQ(hits.size(), 20);
}

TEST_P(Backend, CodeDistancesFillJustTheirPartOfAMatrix) {
  constexpr std::size_t kStride = 700;
  const code::RandomCodes all({{}, 20}, 690, 8);
  const auto whole = plain_matrix(all.metric(), all.models(), all.models());
  const auto prepared = backend->codes().prepare(all.metric(), all.models());
  // The second is symmetric, and several tasks wide.
  for (const auto& [rows, columns] :
       {std::pair(code::Range{600, 603}, code::Range{31, 417}), {{7, 680}, {7, 680}}}) {
    std::vector<float> found(rows.size() * kStride, -1);
    std::vector<float> expected = found;
    for (std::size_t row = 0; row < rows.size(); ++row)
      std::copy_n(&whole[(rows.begin + row) * 690 + columns.begin], columns.size(),
                  &expected[row * kStride]);
    prepared->distances(all.models().part(rows), columns, found.data(), kStride);
    EXPECT_TRUE(found == expected) << rows.size();
  }
}

TEST_P(Backend, NearestCodesAreTheSortedDistancesWithinEachLimit) {
  const code::RandomCodes all(kUsualSizes, 70, 9);
  const code::Models rows = all.models().part({60, 69});
  const auto matrix = plain_matrix(all.metric(), rows, all.models());
  const float exact = matrix[3 * 70 + 5];
  const std::vector<float> limits{
      kNoLimit, 0, -1, exact, std::nextafter(matrix[4 * 70 + 5], 0.0F), 0.9F, 1e30F, NAN, kNoLimit};
  const auto prepared = backend->codes().prepare(all.metric(), all.models());
  for (const auto& [k, columns] : {std::pair(std::size_t{1}, code::Range{0, 70}),
                                   {10, {3, 66}},
                                   {71, {0, 70}},
                                   {SIZE_MAX, {3, 66}},
                                   {3, {9, 9}}}) {
    EXPECT_EQ(prepared->nearest(rows, columns, k, limits), sorted_rows(matrix, columns, k, limits))
        << k;
  }
  EXPECT_THAT(prepared->nearest({}, {0, 70}, 3, {}), ::testing::IsEmpty());
}

TEST_P(Backend, TiesOfCodesGoToTheFirstColumnForAnyK) {
  code::RandomCodes all(kPlainSizes, 4500, 10);
  for (std::size_t model = 0; model < 4500; ++model) {
    for (std::int8_t& value : all.record(model)) value /= 40;
  }
  const code::Models rows = all.models().part({0, 3});
  const auto matrix = plain_matrix(all.metric(), rows, all.models());
  const auto prepared = backend->codes().prepare(all.metric(), all.models());
  const std::vector limits(3, kNoLimit);
  for (const std::size_t k : {1, 7, 256, 257, 5000})
    EXPECT_TRUE(prepared->nearest(rows, {0, 4500}, k, limits) ==
                sorted_rows(matrix, {0, 4500}, k, limits))
        << k;
}

// Hands out small passes, as a back end does for a large collection.
class InSmallPasses final : public code::Prepared {
 public:
  explicit InSmallPasses(const Prepared& whole) : Prepared(whole), whole_(whole) {}

  void distances(code::Models rows, code::Range columns, float* out,
                 std::size_t stride) const override {
    whole_.distances(rows, columns, out, stride);
  }
  void offer(const code::Pass& pass, code::Shortlists& lists) const override {
    whole_.offer(pass, lists);
  }
  [[nodiscard]] std::array<std::size_t, 2> pass_size() const override { return {150, 90}; }

 private:
  const Prepared& whole_;
};

HitLists all_code_neighbors(const code::Prepared& prepared, std::size_t k,
                            std::span<const float> limits) {
  code::AllNeighbors search(prepared, k, limits);
  std::atomic<std::uint64_t> pairs = 0;
  tbb::parallel_for(std::size_t{0}, search.steps(),
                    [&](std::size_t step) { pairs += search.run(step); });
  EXPECT_EQ(2 * pairs, limits.size() * (limits.size() - 1));
  return search.take();
}

TEST_P(Backend, AllNeighborsOfCodesComeFromEachPairOnceWithTiesByColumn) {
  for (const auto& [sizes, count] : {std::pair(kUsualSizes, std::size_t{0}),
                                     {kUsualSizes, 1},
                                     {kUsualSizes, 45},
                                     {kPlainSizes, 401}}) {
    code::RandomCodes all(sizes, count, 11);
    for (std::size_t model = 7; model < count; model += 3)
      std::ranges::copy(all.record(model % 7), all.record(model).begin());
    const auto matrix = plain_matrix(all.metric(), all.models(), all.models());
    std::vector limits(count, kNoLimit);
    for (std::size_t model = 1; model < count; model += 4) limits[model] = matrix[model];
    const auto prepared = backend->codes().prepare(all.metric(), all.models());
    for (const std::size_t k : {4, 300}) {
      const HitLists expected = sorted_rows(matrix, {0, count}, k, limits, true);
      EXPECT_TRUE(all_code_neighbors(*prepared, k, limits) == expected) << count << ' ' << k;
      EXPECT_TRUE(all_code_neighbors(InSmallPasses(*prepared), k, limits) == expected)
          << count << ' ' << k;
    }
  }
}

TEST_P(Backend, MoreCodesThanOneStripOrOneUploadMatchAsFewDo) {
  const code::RandomCodes all({{}, 16}, 33'000, 12);
  const code::Models many_rows = all.models().part({0, 2100});
  const code::Models few = all.models().part({32'990, 32'993});
  EXPECT_TRUE(code_matrix(backend->codes(), all.metric(), many_rows, few) ==
              plain_matrix(all.metric(), many_rows, few));
  const std::vector limits(3, kNoLimit);
  const code::Range last{32'700, 33'000};
  EXPECT_EQ(backend->codes().prepare(all.metric(), all.models())->nearest(few, last, 5, limits),
            sorted_rows(plain_matrix(all.metric(), few, all.models()), last, 5, limits));
}

TEST(CodeQuery, GivesThePlainDistancesOfScatteredRecords) {
  const code::RandomCodes all(kUsualSizes, 80, 13);
  std::vector<const std::int8_t*> records;
  std::vector<std::uint8_t> mirrored;
  for (std::size_t i = 0; i < 37; ++i) {
    records.push_back(all.models().records[i * 31 % 80]);
    mirrored.push_back(i % 5 == 1 ? 1 : 0);
  }
  const code::Models others{records, mirrored};
  code::Metric metric = all.metric();
  metric.transforms = 24;
  for (const kernels::cpu::InstructionSet set : kernels::cpu::instruction_sets()) {
    kernels::cpu::CodeQuery query(metric, set);
    for (const std::size_t count : {1, 2, 37}) {
      query.set(records[count - 1], others.is_mirrored(count - 1));
      std::vector<float> found(count);
      query.distances(others.part({0, count}), found.data());
      EXPECT_EQ(found,
                plain_matrix(metric, others.part({count - 1, count}), others.part({0, count})));
    }
  }
}

TEST(CodeLayout, RefusesWhatTheKernelsCannotMatch) {
  using Channels = std::vector<code::Sizes>;
  EXPECT_THROW(code::Layout(Channels{{{1}, 0, 1}, {{1}, 0, 2}}), std::invalid_argument);
  EXPECT_THROW(code::Layout(Channels{{{1}, 0, 3}}), std::invalid_argument);
  EXPECT_THROW(code::Layout(Channels{{{code::kMaxTriples}}, {{0, 1}}}), std::invalid_argument);
  EXPECT_THROW(code::Layout(Channels{{{}, code::kMaxInvariants}, {{}, 1}}), std::invalid_argument);
  EXPECT_EQ(code::Layout(Channels{{{}, 5, 2}, {{2}, 0, 1}}).sizes(), (code::Sizes{{2}, 5, 1}));
}

}  // namespace
}  // namespace shapedex::testing
