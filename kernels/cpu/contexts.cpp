// Shape contexts, compiled once for each instruction set. Apart from simd.cpp, because these
// formulas must not be fused.
#include "kernels/cpu/contexts.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/parallel_map.h"
#include "kernels/cpu/scratch.h"
#include "kernels/math/contexts.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/contexts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace shapedex::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace key = math::path_key;
using contexts::Bins, contexts::Cloud, contexts::kMaxSamples, contexts::Pair, contexts::Side,
    contexts::Weights;

#include "kernels/cpu/lanes-inl.h"

SHAPEDEX_FORMULA Floats above(Floats a, Floats b) {
  return Floats(hn::IfThenElseZero(hn::Gt(a.v, b.v), Floats(1).v));
}

// clang-format off
#include "kernels/math/geometry-inl.h"
#include "kernels/math/contexts-inl.h"
#include "kernels/cpu/context_histograms-inl.h"
#include "kernels/cpu/context_costs-inl.h"
#include "kernels/cpu/assignment-inl.h"
// clang-format on

// What one thread works in. It is too large for every thread of the process to carry.
struct Workspace {
  SparseHistograms histograms;
  CostKernel costs;
  AssignmentSolver solver;
  Scratch<std::uint16_t> spare;

  static Workspace& own() {
    thread_local const auto kept = std::make_unique<Workspace>();
    return *kept;
  }
};

contexts::Histograms histograms_of(const Bins& bins, Cloud cloud) {
  SparseHistograms& sparse = Workspace::own().histograms;
  sparse.assign(bins, cloud, {}, cloud.size());
  contexts::Histograms dense(cloud.size() * bins.count());
  for (unsigned i = 0; i < cloud.size(); ++i) {
    for (const auto [bin, count] : sparse.of(i)) dense[i * bins.count() + bin] = count;
  }
  return dense;
}

contexts::CostMatrix cost_matrix_of(const Bins& bins, std::span<const Cloud> clouds,
                                    const Pair& pair) {
  const PaddedCosts padded =
      Workspace::own().costs(bins, clouds, pair, clouds[pair.rows.cloud].size());
  contexts::CostMatrix matrix{padded.rows, padded.columns, {}};
  for (unsigned row = 0; row < padded.rows; ++row) {
    matrix.costs.insert(matrix.costs.end(), padded.row(row), padded.row(row) + padded.columns);
  }
  return matrix;
}

contexts::Assignment assignment_of(const contexts::CostMatrix& matrix, std::int32_t outlier_cost) {
  Workspace& work = Workspace::own();
  const PaddedCosts padded = PaddedCosts::in(work.spare, matrix.rows, matrix.columns);
  for (unsigned row = 0; row < matrix.rows; ++row) {
    std::copy_n(&matrix.costs[row * matrix.columns], matrix.columns, padded.row(row));
  }
  work.solver.solve(padded, outlier_cost);
  return without_dummies(matrix, work.solver.columns(), outlier_cost);
}

std::int32_t soft_total(const PaddedCosts& matrix, float softness) {
  std::int32_t total = 0;
  for (unsigned row = 0; row < matrix.rows; ++row) {
    total += math::soft_cost({matrix.row(row), matrix.columns, 1}, softness);
  }
  return total;
}

PaddedCosts transposed(const PaddedCosts& matrix, Scratch<std::uint16_t>& storage) {
  const PaddedCosts result = PaddedCosts::in(storage, matrix.columns, matrix.rows);
  for (unsigned row = 0; row < result.rows; ++row) {
    std::uint16_t* const to = result.row(row);
    for (unsigned j = 0; j < result.columns; ++j) to[j] = matrix.row(j)[row];
  }
  return result;
}

float distance(const contexts::Matcher& matcher, std::span<const Cloud> clouds, const Pair& pair) {
  Workspace& work = Workspace::own();
  const unsigned rows = clouds[pair.rows.cloud].size();
  const PaddedCosts matrix = work.costs(matcher.bins, clouds, pair, matcher.rows_used(rows));
  contexts::Totals totals{};
  if (matcher.matching == contexts::Matching::kHard) {
    totals.rows = work.solver.solve(matrix, matcher.outlier_cost);
  } else if (matcher.matching == contexts::Matching::kSoft) {
    totals = {soft_total(matrix, matcher.softness),
              soft_total(transposed(matrix, work.spare), matcher.softness)};
  } else {
    for (unsigned row = 0; row < matrix.rows; ++row) {
      totals.rows += math::CostLine{matrix.row(row), matrix.columns, 1}.least();
    }
  }
  return distance_of(matcher, totals, rows, matrix.columns);
}

}  // namespace
}  // namespace shapedex::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// Outside the instruction set's attributes, which must not reach oneTBB's templates.
namespace shapedex::kernels::cpu::HWY_NAMESPACE {
namespace {

// Its cost matrix is exactly the transpose.
Pair exchanged(Pair pair) {
  std::swap(pair.rows, pair.columns);
  std::swap(pair.weights.alpha, pair.weights.beta);
  return pair;
}

class ContextBackend final : public contexts::Backend {
 public:
  std::vector<contexts::Histograms> histograms(const Bins& bins,
                                               std::span<const Cloud> clouds) override {
    return parallel_map(clouds, [&](Cloud cloud) { return histograms_of(bins, cloud); });
  }

  std::vector<contexts::CostMatrix> cost_matrices(const Bins& bins,
                                                  const contexts::Pairs& all) override {
    return parallel_map(all.pairs,
                        [&](const Pair& pair) { return cost_matrix_of(bins, all.clouds, pair); });
  }

  std::vector<contexts::Assignment> assign(std::span<const contexts::CostMatrix> matrices,
                                           std::int32_t outlier_cost) override {
    return parallel_map(matrices,
                        [&](const auto& matrix) { return assignment_of(matrix, outlier_cost); });
  }

  std::vector<float> distances(const contexts::Matcher& matcher,
                               const contexts::Pairs& all) override {
    // A thread keeps each side's last histograms, and the columns' are the dearer to lay out. So
    // the rows, which a query shares among its pairs, take their place where the order is free.
    const bool exchange = matcher.matching != contexts::Matching::kRepresentative;
    const auto pair_at = [&](std::size_t i) {
      return exchange ? exchanged(all.pairs[i]) : all.pairs[i];
    };
    std::vector<std::pair<std::uint64_t, std::size_t>> order;
    for (std::size_t i = 0; i < all.pairs.size(); ++i) {
      const Side side = pair_at(i).columns;
      order.emplace_back(std::uint64_t{side.cloud} << 32 | side.turn(), i);
    }
    std::sort(order.begin(), order.end());
    std::vector<float> result(order.size());
    tbb::parallel_for(std::size_t{0}, order.size(), [&](std::size_t i) {
      result[order[i].second] = distance(matcher, all.clouds, pair_at(order[i].second));
    });
    return result;
  }
};

}  // namespace

contexts::Backend* new_context_backend() { return new ContextBackend; }

}  // namespace shapedex::kernels::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace shapedex::kernels::cpu {

std::unique_ptr<contexts::Backend> make_context_backend([[maybe_unused]] InstructionSet set) {
  return std::unique_ptr<contexts::Backend>(SHAPEDEX_FOR_SET(new_context_backend, set)());
}

}  // namespace shapedex::kernels::cpu
#endif
