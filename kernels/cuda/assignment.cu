// Jonker and Volgenant's assignment algorithm, step for step as in cpu/assignment-inl.h, so that
// ties fall the same way.
//
// A block is one warp and owns one matrix; lane i owns columns i, i + 32, and so on. A step of a
// path reads one row and ends on one warp-wide minimum. Bound by the latency of that read, which
// only the other matrices of the batch can hide.
#include "kernels/cuda/context_stages.cuh"
#include "kernels/math/contexts.h"

namespace shapedex::kernels::cuda {
namespace {

namespace key = math::path_key;
using contexts::kMaxSamples;

constexpr std::int16_t kFree = -1;

struct SolverShared {
  std::int32_t prices[kMaxSamples];
  std::int32_t paths[kMaxSamples];
  std::int32_t labels[kMaxSamples];
  std::int16_t column_of[kMaxSamples];
  std::int16_t row_of[kMaxSamples];
  std::int16_t rows_passed[kMaxSamples];
};

class WarpSolver {
 public:
  __device__ WarpSolver(const CostMatrices& matrices, std::int32_t outlier_cost)
      : s_(shared_memory<SolverShared>()),
        costs_(matrices.matrix(blockIdx.x)),
        stride_(matrices.stride),
        shape_(matrices.shapes[blockIdx.x]),
        size_(max(shape_.rows, shape_.columns)),
        outlier_cost_(outlier_cost) {}

  __device__ std::int32_t solve(std::int32_t* columns) {
    reduce_columns();
    for (unsigned row = 0; row < size_; ++row) {
      if (s_.column_of[row] == kFree) augment(row);
    }
    unsigned total = 0;
    for (unsigned row = threadIdx.x; row < size_; row += kWarp) {
      const unsigned column = s_.column_of[row];
      if (is_real(row, column)) total += key_at(row, column) >> key::kShift;
      if (columns != nullptr) columns[row] = static_cast<std::int32_t>(column);
    }
    return static_cast<std::int32_t>(__reduce_add_sync(~0U, total));
  }

 private:
  [[nodiscard]] __device__ bool is_real(unsigned row, unsigned column) const {
    return row < shape_.rows && column < shape_.columns;
  }

  [[nodiscard]] __device__ std::int32_t key_at(unsigned row, unsigned column) const {
    const std::int32_t cost = is_real(row, column) ? costs_[row * stride_ + column] : outlier_cost_;
    return min(cost, outlier_cost_) << key::kShift;
  }

  __device__ void link(std::int32_t row, std::int32_t column) {
    s_.column_of[row] = column;
    s_.row_of[column] = row;
    s_.labels[column] = column | key::kTaken;
  }

  __device__ void reduce_columns() {
    for (unsigned j = threadIdx.x; j < size_; j += kWarp) {
      s_.prices[j] = key::kClosed;
      s_.labels[j] = j;
      s_.column_of[j] = kFree;
    }
    for (unsigned row = 0; row < size_; ++row) {
      std::int32_t least = key::kClosed;
      for (unsigned j = threadIdx.x; j < size_; j += kWarp) least = min(least, key_at(row, j));
      const std::int32_t offset = static_cast<std::int32_t>(row) - __reduce_min_sync(~0U, least);
      for (unsigned j = threadIdx.x; j < size_; j += kWarp) {
        s_.prices[j] = min(s_.prices[j], key_at(row, j) + offset);
      }
    }
    __syncwarp();
    for (unsigned column = 0; column < size_ && threadIdx.x == 0; ++column) {
      const std::int32_t row = s_.prices[column] & key::kLabel;
      s_.prices[column] -= row;
      if (s_.column_of[row] == kFree) link(row, column);
    }
    __syncwarp();
  }

  __device__ std::int32_t relax(unsigned row, std::int32_t offset) {
    std::int32_t nearest = key::kClosed;
    for (unsigned j = threadIdx.x; j < size_; j += kWarp) {
      const std::int32_t path = min(s_.paths[j], key_at(row, j) - s_.prices[j] + offset);
      s_.paths[j] = path;
      nearest = min(nearest, (path & ~key::kLabel) | s_.labels[j]);
    }
    return __reduce_min_sync(~0U, nearest);
  }

  // Until the path is found, a lane writes only what no other lane reads.
  __device__ void augment(unsigned free_row) {
    for (unsigned j = threadIdx.x; j < size_; j += kWarp) s_.paths[j] = key::kClosed;
    if (threadIdx.x == 0) s_.rows_passed[0] = free_row;
    unsigned steps = 0;
    std::int32_t nearest = relax(free_row, 0);
    while ((nearest & key::kTaken) != 0) {
      const unsigned column = nearest & key::kColumn;
      const unsigned row = s_.row_of[column];
      ++steps;
      if (threadIdx.x == column % kWarp) {
        s_.labels[column] = key::kClosed;
        s_.rows_passed[steps] = row;
      }
      const std::int32_t own = key_at(row, column) - s_.prices[column];
      nearest = relax(row, (nearest & ~key::kLabel) - own + static_cast<std::int32_t>(steps));
    }
    __syncwarp();
    for (unsigned step = 1 + threadIdx.x; step <= steps; step += kWarp) {
      const std::int32_t column = s_.column_of[s_.rows_passed[step]];
      s_.prices[column] += (s_.paths[column] & ~key::kLabel) - (nearest & ~key::kLabel);
      s_.labels[column] = column | key::kTaken;
    }
    __syncwarp();
    for (std::int32_t column = nearest & key::kColumn; column != kFree && threadIdx.x == 0;) {
      const std::int32_t row = s_.rows_passed[s_.paths[column] & key::kLabel];
      const std::int32_t vacated = s_.column_of[row];
      link(row, column);
      column = vacated;
    }
    __syncwarp();
  }

  SolverShared& s_;
  const std::uint16_t* costs_;
  unsigned stride_;
  MatrixShape shape_;
  unsigned size_;
  std::int32_t outlier_cost_;
};

__global__ void __launch_bounds__(kWarp)
    solve(const CostMatrices matrices, std::int32_t outlier_cost, contexts::Totals* totals,
          std::int32_t* columns) {
  if (columns != nullptr) columns += std::size_t{blockIdx.x} * matrices.stride;
  const std::int32_t total = WarpSolver(matrices, outlier_cost).solve(columns);
  if (threadIdx.x == 0) totals[blockIdx.x] = {total, 0};
}

}  // namespace

DeviceArray<contexts::Totals> solve_assignments(Stream& stream, const CostMatrices& matrices,
                                                std::int32_t outlier_cost, std::int32_t* columns) {
  auto totals = stream.allocate<contexts::Totals>(matrices.count);
  stream.launch<SolverShared>(solve, matrices.count, kWarp, matrices, outlier_cost, totals.get(),
                              columns);
  return totals;
}

}  // namespace shapedex::kernels::cuda
