#include "host/verify/context_checks.h"

#include <cmath>

#include "host/descriptor/context_settings.h"

namespace shapedex {

std::vector<ContextCheck> check_contexts(const Encoder& encoder,
                                         std::span<const std::string> fields,
                                         kernels::contexts::Backend& tuned,
                                         kernels::contexts::Backend& reference) {
  namespace contexts = kernels::contexts;
  std::vector<ContextCheck> checks;
  for (std::size_t a = 0; a < fields.size(); ++a) {
    const std::size_t b = (a + 1) % fields.size();
    ShapeContexts settings = *encoder.recipe().contexts;
    const std::array models{encoder.contexts().view_of(fields[a], 0),
                            encoder.contexts().view_of(fields[b], 1)};
    const std::array clouds{models[0].cloud, models[1].cloud};
    const contexts::Pair pair =
        contexts::Pairing(pairing_rules_of(settings, true, false), models[0]).with(models[1]);
    const contexts::Pairs pairs{clouds, {&pair, 1}};

    const contexts::Matcher own = matcher_of(settings);
    const auto matrices = tuned.cost_matrices(own.bins, pairs);
    const int excess = tuned.assign(matrices, own.outlier_cost)[0].total -
                       reference.assign(matrices, own.outlier_cost)[0].total;
    checks.push_back({"assignments against the Hungarian method", 0, 1.0 * std::abs(excess), a, b});

    // Rounding, and room for a few points on the edges of bins, each of which moves one count.
    const double limit = 2e-4 + 8.0 / settings.samples / settings.samples;
    for (const Matching matching : {Matching::kHard, Matching::kSoft}) {
      settings.matching = matching;
      const contexts::Matcher matcher = matcher_of(settings);
      const double error =
          tuned.distances(matcher, pairs)[0] - reference.distances(matcher, pairs)[0];
      checks.push_back({"shape contexts against float64", limit, std::abs(error), a, b});
    }
  }
  return checks;
}

}  // namespace shapedex
