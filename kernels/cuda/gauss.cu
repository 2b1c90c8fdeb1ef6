// The factored Gaussian sum: f[row, column] = sum over k of rows[row, k] * columns[column, k].
//
// A block owns one chunk of sources and a tile of 8 rows by 128 columns. Each of its four warps
// takes a quarter of the sources and holds the whole tile in registers, 8 x 4 to a thread. A warp
// stages 32 sources at a time, one to a lane, with their 8 row values; each thread then evaluates
// its own 4 columns. Bound by instruction issue: 32 multiply-adds in about 63 instructions.
#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kWarps = 4;
constexpr unsigned kThreads = kWarps * kWarp;
constexpr unsigned kTileRows = 8;
constexpr unsigned kThreadColumns = 4;
constexpr unsigned kTileColumns = kThreadColumns * kWarp;
constexpr unsigned kMaxTerms = kMaxComponents - 1;  // All components but the rows' own.

// A Factor with its knots spelt out.
struct DeviceFactor {
  unsigned size;
  unsigned terms;
  Column weight;
  Column columns[kMaxTerms];
  float scales[kMaxTerms];       // Zero past `terms`.
  const float* shifts;           // [entry][term]
  const std::uint32_t* offsets;  // [entry]

  // A tile that overhangs the factor repeats its last entry.
  [[nodiscard]] __device__ float shift(unsigned entry, unsigned term) const {
    return term < terms ? shifts[min(entry, size - 1) * terms + term] : 0;
  }

  [[nodiscard]] __device__ float scaled(const SourceRun& run, unsigned source,
                                        unsigned term) const {
    return run.values[columns[term] * run.stride + source] * scales[term];
  }
};

class UploadedFactor {
 public:
  UploadedFactor(Stream& stream, const Grid& grid, const Factor& factor)
      : offsets_(stream.upload(factor.offsets)) {
    std::vector<float> shifts;
    for (const std::uint32_t knot : factor.knots) shifts.push_back(grid.knots()[knot].shift);
    shifts_ = stream.upload(shifts);
    view_ = {static_cast<unsigned>(factor.size()),
             static_cast<unsigned>(factor.terms),
             grid.weight(),
             {},
             {},
             shifts_.get(),
             offsets_.get()};
    for (std::size_t term = 0; term < factor.terms; ++term) {
      view_.columns[term] = grid.knots()[factor.knots[term]].column;
      view_.scales[term] = grid.knots()[factor.knots[term]].scale;
    }
  }

  [[nodiscard]] const DeviceFactor& view() const { return view_; }

 private:
  DeviceArray<std::uint32_t> offsets_;
  DeviceArray<float> shifts_;
  DeviceFactor view_{};
};

// An odd number of 16-byte words, so that lanes storing side by side meet in no bank.
template <unsigned kTerms>
struct alignas(16) Staged {
  float rows[kTileRows];
  float scaled[kTerms <= 4 ? 4 : 12];
};

template <unsigned kTerms>
struct GaussShared {
  Staged<kTerms> staged[kWarps][kWarp];
  float warp_sums[kWarps][kTileRows][kTileColumns];
};

// Past the end of the run, a source of no weight.
template <unsigned kTerms>
__device__ Staged<kTerms> stage(const SourceRun& run, unsigned source, const DeviceFactor& rows,
                                unsigned first_row, const DeviceFactor& columns) {
  Staged<kTerms> staged{};
  if (source >= run.size) return staged;
#pragma unroll
  for (unsigned term = 0; term < kTerms; ++term)
    staged.scaled[term] = columns.scaled(run, source, term);
#pragma unroll
  for (unsigned term = 0; term < 3; ++term) {
    if (term >= rows.terms) break;
    const float scaled = rows.scaled(run, source, term);
#pragma unroll
    for (unsigned r = 0; r < kTileRows; ++r) {
      const float u = scaled + rows.shift(first_row + r, term);
      staged.rows[r] -= u * u;
    }
  }
  const float weight = run.values[rows.weight * run.stride + source];
#pragma unroll
  for (float& row : staged.rows) row = weight * exp2f(row);
  return staged;
}

// `chunk_sums` is [chunk][bin].
template <unsigned kTerms>
__global__ void __launch_bounds__(kThreads)
    gaussian_tile(const SourceRun* chunks, DeviceFactor rows, DeviceFactor columns,
                  float* chunk_sums) {
  auto& shared = shared_memory<GaussShared<kTerms>>();
  const SourceRun run = chunks[blockIdx.x];
  const unsigned first_column = blockIdx.y * kTileColumns;
  const unsigned first_row = blockIdx.z * kTileRows;
  const unsigned warp = threadIdx.x / kWarp;
  const unsigned lane = threadIdx.x % kWarp;

  float shifts[kThreadColumns][kTerms];
#pragma unroll
  for (unsigned c = 0; c < kThreadColumns; ++c) {
#pragma unroll
    for (unsigned term = 0; term < kTerms; ++term) {
      shifts[c][term] = columns.shift(first_column + c * kWarp + lane, term);
    }
  }

  float sums[kTileRows][kThreadColumns] = {};
  for (unsigned first = warp * kWarp; first < run.size; first += kThreads) {
    shared.staged[warp][lane] = stage<kTerms>(run, first + lane, rows, first_row, columns);
    __syncwarp();
#pragma unroll 8
    for (unsigned k = 0; k < kWarp; ++k) {
      const Staged<kTerms> source = shared.staged[warp][k];
#pragma unroll
      for (unsigned c = 0; c < kThreadColumns; ++c) {
        float exponent = 0;
#pragma unroll
        for (unsigned term = 0; term < kTerms; ++term) {
          const float u = source.scaled[term] + shifts[c][term];
          exponent -= u * u;
        }
        const float column = exp2f(exponent);
#pragma unroll
        for (unsigned r = 0; r < kTileRows; ++r) sums[r][c] += source.rows[r] * column;
      }
    }
    __syncwarp();
  }

#pragma unroll
  for (unsigned r = 0; r < kTileRows; ++r) {
#pragma unroll
    for (unsigned c = 0; c < kThreadColumns; ++c)
      shared.warp_sums[warp][r][c * kWarp + lane] = sums[r][c];
  }
  __syncthreads();
  static_assert(kThreads == kTileColumns);
  const unsigned column = first_column + threadIdx.x;
  if (column >= columns.size) return;
  float* out =
      chunk_sums + std::size_t{blockIdx.x} * rows.size * columns.size + columns.offsets[column];
  for (unsigned r = 0; r < min(kTileRows, rows.size - first_row); ++r) {
    float sum = 0;
    for (const auto& of_warp : shared.warp_sums) sum += of_warp[r][threadIdx.x];
    out[rows.offsets[first_row + r]] = sum;
  }
}

// A thread owns one bin of one mesh and adds its chunks in order.
__global__ void __launch_bounds__(kThreads)
    add_chunks(const float* chunk_sums, const std::size_t* chunk_starts, unsigned bins,
               double* mesh_sums) {
  const std::size_t mesh = blockIdx.x;
  const unsigned bin = blockIdx.y * kThreads + threadIdx.x;
  if (bin >= bins) return;
  double sum = mesh_sums[mesh * bins + bin];
  for (std::size_t chunk = chunk_starts[mesh]; chunk < chunk_starts[mesh + 1]; ++chunk) {
    sum += chunk_sums[chunk * bins + bin];
  }
  mesh_sums[mesh * bins + bin] = sum;
}

template <unsigned kTerms>
void launch_tiles(Stream& stream, const std::vector<SourceRun>& chunks, const Grid& grid,
                  float* chunk_sums) {
  const UploadedFactor rows(stream, grid, grid.rows());
  const UploadedFactor columns(stream, grid, grid.columns());
  const dim3 blocks(chunks.size(), blocks_for(grid.columns().size(), kTileColumns),
                    blocks_for(grid.rows().size(), kTileRows));
  stream.launch<GaussShared<kTerms>>(gaussian_tile<kTerms>, blocks, kThreads,
                                     stream.upload(chunks).get(), rows.view(), columns.view(),
                                     chunk_sums);
}

}  // namespace

void add_gaussian_sums(Stream& stream, const DeviceSources& sources, const Grid& grid,
                       double* sums) {
  const std::vector<SourceRun>& chunks = sources.runs;
  if (chunks.empty()) return;
  const std::size_t bins = grid.bins();
  const auto chunk_sums = stream.allocate<float>(chunks.size() * bins);
  const std::size_t terms = grid.columns().terms;
  const auto launch = terms <= 2   ? launch_tiles<2>
                      : terms == 3 ? launch_tiles<3>
                                   : launch_tiles<kMaxTerms>;
  launch(stream, chunks, grid, chunk_sums.get());

  const std::size_t first_mesh = chunks.front().mesh;
  std::vector<std::size_t> chunk_starts;
  for (std::size_t i = 0; i < chunks.size(); ++i)
    chunk_starts.resize(chunks[i].mesh - first_mesh + 1, i);
  const dim3 blocks(chunk_starts.size(), blocks_for(bins, kThreads));
  chunk_starts.push_back(chunks.size());
  stream.launch(add_chunks, blocks, kThreads, chunk_sums.get(), stream.upload(chunk_starts).get(),
                static_cast<unsigned>(bins), sums + first_mesh * bins);
}

}  // namespace shapedex::kernels::cuda
