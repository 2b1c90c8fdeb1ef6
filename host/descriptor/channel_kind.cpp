#include "host/descriptor/channel_kind.h"

#include <cmath>

namespace shapedex {

ComparisonCheck::Answers ComparisonCheck::compare(
    const std::string& test, const std::function<Answers(kernels::Backend&)>& ask) const {
  Answers expected = ask(reference);
  const std::size_t count = models.size();
  for (kernels::Backend* backend : tuned) {
    const Answers found = ask(*backend);
    for (std::size_t row = 0; row < count; ++row) {
      record(backend->name(), "searches that differ from brute force", 0,
             found.nearest[row] == expected.nearest[row] ? 0 : 1, row,
             expected.nearest[row].back().column);
    }
    for (std::size_t pair = 0; pair < count * count; ++pair) {
      record(backend->name(), test, 0, std::abs(found.distances[pair] - expected.distances[pair]),
             pair / count, pair % count);
    }
  }
  return expected;
}

}  // namespace shapedex
