#include <deque>
#include <limits>

#include "kernels/bound.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

using kernels::MatchChannel;

// Random descriptors in every channel of a recipe, some of them copies and some all in one bin.
class Models {
 public:
  Models(const Encoder& encoder, std::size_t count, std::uint64_t seed)
      : lists_(2 * encoder.grids().size()) {
    shapes::Random random(seed);
    for (std::size_t c = 0; c < encoder.grids().size(); ++c) {
      const kernels::BoundKey key(histogram(encoder, c).symmetry());
      std::vector<double> sums(histogram(encoder, c).symmetry().poses *
                               histogram(encoder, c).symmetry().bins);
      for (std::size_t model = 0; model < count; ++model) {
        const double power = random.between(0.2, 9);
        for (double& sum : sums)
          sum = model % 5 == 4 ? sum : model % 11 == 3 ? 0 : std::pow(random.between(0, 1), power);
        if (model % 11 == 3) sums[random.below(sums.size())] = 1;
        const auto& descriptor = storage_.emplace_back(histogram(encoder, c).rounded(sums));
        lists_[2 * c].push_back(descriptor.data());
        lists_[2 * c + 1].push_back(
            key.bins() == 0 ? descriptor.data() : storage_.emplace_back(key.of(descriptor)).data());
      }
    }
  }

  [[nodiscard]] kernels::DescriptorList list(std::size_t channel, bool bounds) const {
    return lists_[2 * channel + (bounds ? 1 : 0)];
  }

 private:
  std::deque<std::vector<std::uint16_t>> storage_;
  std::vector<std::vector<const std::uint16_t*>> lists_;
};

struct Problem {
  Problem(const Encoder& encoder, const Models& rows, const Models& columns) {
    for (std::size_t c = 0; c < encoder.grids().size(); ++c) {
      const kernels::Symmetry& symmetry = histogram(encoder, c).symmetry();
      const std::size_t key_bins = kernels::BoundKey(symmetry).bins();
      exact.push_back(
          {&symmetry, histogram(encoder, c).unit(), rows.list(c, false), columns.list(c, false)});
      bounds.push_back({&identities.emplace_back(kernels::Symmetry::identity(
                            key_bins > 0 ? key_bins : symmetry.bins, symmetry.poses)),
                        histogram(encoder, c).unit(), rows.list(c, true), columns.list(c, true)});
    }
  }

  std::deque<kernels::Symmetry> identities;
  std::vector<MatchChannel> exact;
  std::vector<MatchChannel> bounds;
};

// Channels with and without transforms, in one pose and in two.
Recipe mixed_recipe() {
  Recipe recipe = small_recipe();
  recipe.channels.insert(recipe.channels.begin() + 1, small_visible_recipe().channels[1]);
  return recipe;
}

std::vector<float> matrix(kernels::Backend& backend, const std::vector<MatchChannel>& channels) {
  std::vector<float> values(channels[0].rows.size() * channels[0].columns.size(), -1);
  backend.distances(channels, values);
  return values;
}

std::vector<float> expected_matrix(const std::vector<MatchChannel>& channels) {
  return matrix(*kernels::reference::direct_backend(), channels);
}

TEST_P(Backend, DistancesEqualThe48FoldLoopAtAwkwardSizes) {
  const Encoder encoder(mixed_recipe());
  for (const auto& [rows, columns] :
       {std::pair{0, 3}, {3, 0}, {1, 1}, {1, 259}, {7, 63}, {9, 129}, {131, 5}}) {
    const Models a(encoder, rows, 1);
    const Models b(encoder, columns, 2);
    const Problem problem(encoder, a, b);
    EXPECT_EQ(matrix(*backend, problem.exact), expected_matrix(problem.exact))
        << rows << " x " << columns;
  }
}

TEST_P(Backend, DistancesEqualThe48FoldLoopAtThePapersSizes) {
  const Models a(paper(), 9, 3);
  const Models b(paper(), 5, 4);
  for (const Problem& problem : {Problem(paper(), a, b), Problem(paper(), b, a)}) {
    EXPECT_EQ(matrix(*backend, problem.exact), expected_matrix(problem.exact));
  }
}

TEST_P(Backend, DistancesEqualThe48FoldLoopOnEveryMirrorPlaneAndAxis) {
  // An odd number of cells puts bins on each of them, and one cell leaves only the directions.
  const Encoder encoder(Recipe::parse(R"(
    name = "planes"
    channel = [
      { name = "A", surface = "visible", axes = [{ feature = "P", bins = 5, bandwidth = 0.4 }] },
      { name = "B", surface = "visible", axes = [{ feature = "P", bins = 1, bandwidth = 0.4 }, { feature = "O", directions = "cube", bandwidth = 0.3 }] },
      { name = "C", axes = [{ feature = "Rhat", directions = "cube", bandwidth = 0.3 }, { feature = "Nhat", level = 0, bandwidth = 0.3 }] },
    ])",
                                      "a test"));
  const Models rows(encoder, 5, 8);
  const Models columns(encoder, 66, 9);
  const Problem problem(encoder, rows, columns);
  EXPECT_EQ(matrix(*backend, problem.exact), expected_matrix(problem.exact));
}

TEST_P(Backend, DistancesAreSymmetricAndZeroOnTheDiagonal) {
  constexpr std::size_t kSize = 137;
  const Encoder encoder(mixed_recipe());
  const Models models(encoder, kSize, 5);
  const Problem problem(encoder, models, models);
  const std::vector<float> found = matrix(*backend, problem.exact);
  ASSERT_EQ(found, expected_matrix(problem.exact));  // Which computes both halves.
  for (std::size_t i = 0; i < kSize; ++i) {
    ASSERT_EQ(found[i * kSize + i], 0);
    for (std::size_t j = 0; j < i; ++j) ASSERT_EQ(found[i * kSize + j], found[j * kSize + i]);
  }
}

TEST_P(Backend, PrunedSearchEqualsBruteForceTiesIncluded) {
  const Encoder encoder(mixed_recipe());
  const Models columns(encoder, 270, 6);
  const Models rows(encoder, 8, 6);
  const Problem problem(encoder, rows, columns);
  std::vector<float> limits(8, std::numeric_limits<float>::infinity());
  limits[1] = 0;
  limits[2] = expected_matrix(problem.exact)[2 * 270 + 8];
  for (const std::size_t k : {1, 4, 1000}) {
    const kernels::Search search{problem.exact, problem.bounds, k, limits};
    const kernels::SearchResult found = backend->nearest(search);
    EXPECT_EQ(found.hits, kernels::reference::direct_backend()->nearest(search).hits) << k;
    EXPECT_LT(found.refined, 8 * 270);
  }
}

TEST_P(Backend, PrunedSearchEqualsBruteForceAtThePresetsSizes) {
  for (const char* preset : {"paper", "visible"}) {
    const Encoder encoder(Recipe::preset(preset));
    const Models models(encoder, 7, 7);
    const Problem problem(encoder, models, models);
    EXPECT_EQ(matrix(*backend, problem.exact), expected_matrix(problem.exact));
    const std::vector<float> limits(7, 9);
    const kernels::Search search{problem.exact, problem.bounds, 2, limits};
    EXPECT_EQ(backend->nearest(search).hits,
              kernels::reference::direct_backend()->nearest(search).hits);
    EXPECT_THAT(expected_matrix(problem.bounds),
                ::testing::Pointwise(::testing::Le(), expected_matrix(problem.exact)));
  }
}

}  // namespace
}  // namespace shapedex::testing
