// The factored Gaussian sum: f[row, column] = sum over k of rows[row, k] * columns[column, k].
//
// A block owns one run of sources and a tile of 8 rows by some columns. Its threads form teams,
// each of which takes a share of the sources and holds the whole tile in registers. A lane stages
// one source at a time, with its 8 row values, and then evaluates its own columns for all that its
// team has staged. Bound by instruction issue: one multiply-add for each source and target, and the
// columns' exponents.
#pragma once

#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {

inline constexpr unsigned kGaussRows = 8;
inline constexpr unsigned kLeastTeam = 8;
inline constexpr unsigned kMaxRowTerms = 3;                // Rows are one axis.
inline constexpr unsigned kMaxTerms = kMaxComponents - 1;  // All components but the rows' own.

/// For columns of at most `terms` knots. With `octants`, each eight columns are the sign changes of
/// one direction, in the order of octahedron.h, and so share most of their exponents. A team has 8,
/// 16 or 32 lanes.
template <unsigned terms, bool octants, unsigned thread_columns, unsigned team, unsigned warps>
struct GaussPolicy {
  static constexpr unsigned kTerms = terms;
  static constexpr unsigned kColumns = thread_columns;
  static constexpr unsigned kTeam = team;
  static constexpr unsigned kTileColumns = team * thread_columns;
  static constexpr unsigned kThreads = warps * kWarp;
  static constexpr unsigned kTeams = kThreads / team;
  /// Leaves a thread 128 registers, or 168 for the shifts of many terms.
  static constexpr unsigned kResidentBlocks = (terms <= 3 ? 512 : 384) / kThreads;
  static constexpr unsigned kSums = kGaussRows * thread_columns;
  static_assert(team % kLeastTeam == 0 && kWarp % team == 0 && kSums % kWarp == 0);
  static_assert(!octants || (terms == 3 && thread_columns <= 8));

  __device__ static unsigned first_column() {
    return blockIdx.y * kTileColumns + threadIdx.x % team * thread_columns;
  }

  /// The first of a thread's columns that has the same knot in this term.
  SHAPEDEX_FORMULA static unsigned first_alike(unsigned column, unsigned term) {
    return octants ? column & 4 >> term : column;
  }
};

using ChosenOctantPolicy = GaussPolicy<3, true, 8, 16, 4>;
/// A narrow tile, since the presets' other grids have 4 to 96 columns.
template <unsigned kTerms>
using ChosenGeneralPolicy = GaussPolicy<kTerms, false, 4, 8, 4>;

/// A Factor with its knots spelt out.
struct DeviceFactor {
  unsigned size;
  unsigned terms;
  Column columns[kMaxTerms];
  float scales[kMaxTerms];       ///< Zero past `terms`.
  const float* shifts;           ///< [entry][term]
  const std::uint32_t* offsets;  ///< [entry]

  /// A tile that overhangs the factor repeats its last entry.
  [[nodiscard]] __device__ float shift(unsigned entry, unsigned term) const {
    return term < terms ? shifts[min(entry, size - 1) * terms + term] : 0;
  }

  [[nodiscard]] __device__ unsigned offset(unsigned entry) const {
    return offsets[min(entry, size - 1)];
  }

  [[nodiscard]] __device__ float scaled(const SourceRun& run, unsigned source,
                                        unsigned term) const {
    return run.values[columns[term] * run.stride + source] * scales[term];
  }
};

struct GaussJob {
  const SourceRun* runs;
  DeviceFactor rows;
  DeviceFactor columns;
  Column weight;
  float* run_sums;  ///< [run][bin]
};

/// An odd number of 16-byte words, so that eight lanes storing side by side meet in no bank.
template <unsigned kTerms>
struct alignas(16) StagedSource {
  float rows[kGaussRows];
  float scaled[kTerms <= 4 ? 4 : 12];
};

template <class Policy>
struct GaussShared {
  struct Eight {
    StagedSource<Policy::kTerms> sources[kLeastTeam];
    float4 padding;  // Each team of a warp then reads from different banks.
  };

  Eight staged[Policy::kThreads / kLeastTeam];
  float row_shifts[kMaxRowTerms][kGaussRows];
  /// One sum is to spare, so that the teams of a warp fill the banks in turn.
  float sums[Policy::kTeams][Policy::kSums + 1][Policy::kTeam];
};

/// Past the end of the run, a source of no weight.
template <unsigned kTerms>
__device__ __forceinline__ StagedSource<kTerms> staged_source(
    const GaussJob& job, const SourceRun& run, unsigned source,
    const float (&row_shifts)[kMaxRowTerms][kGaussRows]) {
  StagedSource<kTerms> staged{};
  if (source >= run.size) return staged;
  const float weight = run.values[job.weight * run.stride + source];
#pragma unroll
  for (unsigned term = 0; term < kTerms; ++term)
    staged.scaled[term] = job.columns.scaled(run, source, term);
#pragma unroll
  for (unsigned term = 0; term < kMaxRowTerms; ++term) {
    if (term >= job.rows.terms) break;
    const float scaled = job.rows.scaled(run, source, term);
#pragma unroll
    for (unsigned r = 0; r < kGaussRows; ++r) {
      const float u = scaled + row_shifts[term][r];
      staged.rows[r] -= u * u;
    }
  }
#pragma unroll
  for (float& row : staged.rows) row = weight * exp2f(row);
  return staged;
}

template <class Policy>
__device__ __forceinline__ void add_source(const StagedSource<Policy::kTerms> source,
                                           const float (&shifts)[Policy::kColumns][Policy::kTerms],
                                           float (&sums)[Policy::kSums]) {
#pragma unroll
  for (unsigned c = 0; c < Policy::kColumns; ++c) {
    float exponent = 0;
#pragma unroll
    for (unsigned term = 0; term < Policy::kTerms; ++term) {
      const float u = source.scaled[term] + shifts[Policy::first_alike(c, term)][term];
      exponent -= u * u;
    }
    const float column = exp2f(exponent);
#pragma unroll
    for (unsigned r = 0; r < kGaussRows; ++r)
      sums[r * Policy::kColumns + c] += source.rows[r] * column;
  }
}

/// Adds up the teams' tiles, in order, and writes the result.
template <class Policy>
__device__ __forceinline__ void store_tile(const GaussJob& job,
                                           const float (&sums)[Policy::kSums]) {
  auto& all = shared_memory<GaussShared<Policy>>().sums;
  const unsigned team = threadIdx.x / Policy::kTeam;
  const unsigned lane = threadIdx.x % Policy::kTeam;
#pragma unroll
  for (unsigned i = 0; i < Policy::kSums; ++i) all[team][i][lane] = sums[i];
  __syncthreads();
  float* const out = job.run_sums + std::size_t{blockIdx.x} * job.rows.size * job.columns.size;
#pragma unroll
  for (unsigned first = 0; first < Policy::kSums; first += Policy::kTeams) {
    const unsigned i = first + team;
    const unsigned row = blockIdx.z * kGaussRows + i / Policy::kColumns;
    const unsigned column = Policy::first_column() + i % Policy::kColumns;
    float sum = 0;
#pragma unroll
    for (const auto& of_team : all) sum += of_team[i][lane];
    const unsigned bin = job.rows.offset(row) + job.columns.offset(column);
    if (row < job.rows.size && column < job.columns.size) out[bin] = sum;
  }
}

/// Blocks are (run, column tile, row tile).
template <class Policy>
__global__ void __launch_bounds__(Policy::kThreads, Policy::kResidentBlocks)
    gaussian_tile(GaussJob job) {
  auto& shared = shared_memory<GaussShared<Policy>>();
  const SourceRun run = job.runs[blockIdx.x];
  if (threadIdx.x < kMaxRowTerms * kGaussRows) {
    const unsigned term = threadIdx.x / kGaussRows;
    const unsigned r = threadIdx.x % kGaussRows;
    shared.row_shifts[term][r] = job.rows.shift(blockIdx.z * kGaussRows + r, term);
  }
  float shifts[Policy::kColumns][Policy::kTerms];
#pragma unroll
  for (unsigned c = 0; c < Policy::kColumns; ++c) {
#pragma unroll
    for (unsigned term = 0; term < Policy::kTerms; ++term)
      shifts[c][term] = job.columns.shift(Policy::first_column() + c, term);
  }
  __syncthreads();

  float sums[Policy::kSums] = {};
  const auto* const of_team =
      &shared.staged[threadIdx.x / Policy::kTeam * Policy::kTeam / kLeastTeam];
  for (unsigned first = threadIdx.x / kWarp * kWarp; first < run.size; first += Policy::kThreads) {
    shared.staged[threadIdx.x / kLeastTeam].sources[threadIdx.x % kLeastTeam] =
        staged_source<Policy::kTerms>(job, run, first + threadIdx.x % kWarp, shared.row_shifts);
    __syncwarp();
    const unsigned eights = (min(Policy::kTeam, run.size - first) + kLeastTeam - 1) / kLeastTeam;
#pragma unroll 1
    for (unsigned i = 0; i < eights; ++i) {
#pragma unroll
      for (const auto& source : of_team[i].sources) add_source<Policy>(source, shifts, sums);
    }
    __syncwarp();
  }
  store_tile<Policy>(job, sums);
}

using GaussLaunch = void (*)(Stream& stream, unsigned runs, const GaussJob& job);

template <class Policy>
void launch_gaussian_tiles(Stream& stream, unsigned runs, const GaussJob& job) {
  const dim3 blocks(runs, blocks_for(job.columns.size, Policy::kTileColumns),
                    blocks_for(job.rows.size, kGaussRows));
  stream.launch<GaussShared<Policy>>(gaussian_tile<Policy>, blocks, Policy::kThreads, job);
}

/// With a policy of the caller's, which must suit the grid.
void add_gaussian_sums(Stream& stream, const DeviceSources& sources, const Grid& grid, double* sums,
                       GaussLaunch launch);

}  // namespace shapedex::kernels::cuda
