#include "kernels/reference/codes.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/math/code.h"

namespace shapedex::kernels::reference {
namespace {

class PlainPrepared final : public code::Prepared {
 public:
  PlainPrepared(const code::Metric& metric, code::Models models)
      : Prepared(metric, models), mirror_(metric.sizes.moves(code::kMirror)) {
    for (std::size_t number = 0; number < metric.transforms; ++number)
      moves_.push_back(metric.sizes.moves(transforms()[number]));
  }

  void distances(code::Models rows, code::Range columns, float* out,
                 std::size_t stride) const override {
    for_each_pair(rows, columns, [&](std::size_t row, std::size_t column, std::int32_t square) {
      out[row * stride + column - columns.begin] = math::code_distance(metric().scale, square);
    });
  }

  void offer(const code::Pass& pass, code::Shortlists& lists) const override {
    for_each_pair(pass.rows, pass.columns,
                  [&](std::size_t i, std::size_t column, std::int32_t square) {
                    const std::size_t row = pass.first_row + i;
                    if (pass.is_mutual && column >= row) return;
                    lists.offer(row, math::code_key(square, column));
                    if (pass.is_mutual) lists.offer(column, math::code_key(square, row));
                  });
  }

  [[nodiscard]] std::array<std::size_t, 2> pass_size() const override { return {64, 64}; }

 private:
  [[nodiscard]] std::vector<int> values(code::Models list, std::size_t model) const {
    std::vector<int> result(mirror_.size());
    for (std::size_t i = 0; i < result.size(); ++i) {
      const int sign = list.is_mirrored(model) ? mirror_[i].sign : 1;
      result[i] = metric().used[i] ? sign * list.records[model][i] : 0;
    }
    return result;
  }

  [[nodiscard]] std::int32_t square(const std::vector<int>& a, const std::vector<int>& b) const {
    const auto between = [&](const std::vector<code::Move>& moves, code::Range range) {
      std::int32_t sum = 0;
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const int difference = a[i] - moves[i].sign * b[moves[i].from];
        sum += difference * difference;
      }
      return sum;
    };
    const code::Sizes& sizes = metric().sizes;
    const std::size_t length = 3 * sizes.all_triples();
    std::int32_t least = std::numeric_limits<std::int32_t>::max();
    for (std::size_t pose = 0; pose < sizes.poses; ++pose) {
      for (const auto& moves : moves_)
        least = std::min(least, between(moves, {pose * length, (pose + 1) * length}));
    }
    return least + between(moves_.front(), {sizes.turning_values(), sizes.values()});
  }

  template <class Visit>
  void for_each_pair(code::Models rows, code::Range columns, const Visit& visit) const {
    tbb::parallel_for(std::size_t{0}, rows.size(), [&](std::size_t row) {
      const std::vector<int> of_row = values(rows, row);
      for (std::size_t column = columns.begin; column < columns.end; ++column)
        visit(row, column, square(of_row, values(models(), column)));
    });
  }

  std::vector<code::Move> mirror_;
  std::vector<std::vector<code::Move>> moves_;
};

class PlainCodes final : public code::Backend {
 public:
  [[nodiscard]] std::size_t prepared_bytes(const code::Metric& /*metric*/,
                                           std::size_t /*models*/) const override {
    return 0;
  }

  std::unique_ptr<code::Prepared> prepare(const code::Metric& metric,
                                          code::Models models) override {
    return std::make_unique<PlainPrepared>(metric, models);
  }
};

}  // namespace

std::unique_ptr<code::Backend> make_code_backend() { return std::make_unique<PlainCodes>(); }

std::vector<double> unrounded_code(const Grid& grid, const code::Basis& basis,
                                   const GaussianSums& sums) {
  const Symmetry symmetry = grid_symmetry(grid, kTransformCount);
  const std::size_t bins = grid.bins();
  std::vector<double> result;
  for (std::size_t pose = 0; pose < grid.poses(); ++pose) {
    const auto density = std::span(sums).subspan(pose * bins, bins);
    const double total = std::accumulate(density.begin(), density.end(), 0.0);
    std::vector<double> values;
    for (std::size_t axis = 0; axis < (basis.sizes.invariants > 0 ? 1 : 3); ++axis) {
      const auto moved = symmetry.permutation(code::cycle(axis));
      std::vector<double> centred(bins);
      for (std::size_t bin = 0; bin < bins && total >= kLeastMass; ++bin)
        centred[moved[bin]] = std::sqrt(std::max(density[bin], 0.0) / total) - basis.mean[bin];
      for (std::size_t first = 0; first < basis.axes.size(); first += bins)
        values.push_back(
            std::inner_product(centred.begin(), centred.end(), &basis.axes[first], 0.0));
    }
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    const auto factor = math::code_factor<double>(squares, basis.length, basis.least_length);
    for (const double value : values) result.push_back(value * factor);
  }
  return result;
}

Code code_of(const Grid& grid, const GaussianSums& sums) {
  Code bytes;
  for (const double value : unrounded_code(grid, grid.projection()->basis(), sums))
    bytes.push_back(math::code_byte(value));
  return bytes;
}

}  // namespace shapedex::kernels::reference
