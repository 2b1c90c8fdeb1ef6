// The codes of single views, whose densities a back end sums.
#include "host/io/sequences.h"
#include "host/scans/view.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"

namespace shapedex::testing {
namespace {

TEST_P(Backend, ViewCodesAgreeWithTheReference) {
  std::vector<scans::Sample> samples;
  for (const kernels::Point& vertex : prepare(shapes::blob(1, 400)).vertices) {
    const float length = std::hypot(vertex.x, vertex.y, vertex.z);
    samples.push_back({{vertex.x, vertex.y, vertex.z},
                       {vertex.x / length, vertex.y / length, vertex.z / length}});
  }
  const std::array subsets{first_numbers(samples.size()), first_numbers(40), first_numbers(0)};
  const auto found = scans::describe_views(samples, subsets, 257, *backend);
  const auto expected =
      scans::describe_views(samples, subsets, 257, *kernels::reference::direct_backend());
  for (std::size_t view = 0; view < subsets.size(); ++view) {
    for (std::size_t i = 0; i < found[view].code.size(); ++i)
      EXPECT_NEAR(found[view].code[i], expected[view].code[i], 1) << view << ' ' << i;
  }
  EXPECT_NE(found[0].code, found[1].code);
}

}  // namespace
}  // namespace shapedex::testing
