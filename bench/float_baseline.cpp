#include "bench/float_baseline.h"

#include <benchmark/benchmark.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "kernels/cpu/scratch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/float_baseline.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace shapedex::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

constexpr std::size_t kLanes = hn::MaxLanes(Tag());
constexpr std::size_t kRows = kLanes == 16 ? 8 : 4;
constexpr std::size_t kVectors = 2;
constexpr std::size_t kColumns = kVectors * kLanes;

// Floats that are not negative order as their bits do, and integer units are free while the
// floating-point ones add: on Zen 5 this doubles the baseline.
HWY_INLINE Vector least(Vector a, Vector b) {
  const hn::RebindToSigned<Tag> bits;
  return hn::BitCast(Tag(), hn::Min(hn::BitCast(bits, a), hn::BitCast(bits, b)));
}

// Writes `out[bin][model]` for `count` models from `first`, repeating the last.
void pack(std::span<const float> descriptors, std::size_t bins, std::size_t first,
          std::size_t count, float* out) {
  for (std::size_t i = 0; i < count; ++i) {
    const float* model = &descriptors[std::min((first + i) * bins, descriptors.size() - bins)];
    for (std::size_t bin = 0; bin < bins; ++bin) out[bin * count + i] = model[bin];
  }
}

// L1 = 2 - 2 sum(min(a, b)) takes two operations a bin, where subtracting takes three.
HWY_NOINLINE void best_overlaps(const kernels::Symmetry& symmetry, const float* rows,
                                const float* panel, float* best) {
  const Tag d;
  std::fill_n(best, kRows * kColumns, 0.0F);
  for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform) {
    Vector sums[kRows * kVectors];
    for (Vector& sum : sums) sum = hn::Zero(d);
    const float* columns = panel;
    for (const std::size_t image : symmetry.permutation(transform)) {
      for (std::size_t i = 0; i < kRows * kVectors; ++i) {
        sums[i] = hn::Add(sums[i], least(hn::Set(d, rows[image * kRows + i / kVectors]),
                                         hn::Load(d, columns + i % kVectors * kLanes)));
      }
      columns += kColumns;
    }
    for (std::size_t i = 0; i < kRows * kVectors; ++i)
      hn::StoreU(hn::Max(sums[i], hn::LoadU(d, best + i * kLanes)), d, best + i * kLanes);
  }
}

void inv_l1(const kernels::Symmetry& symmetry, std::span<const float> descriptors,
            std::size_t start_row, std::span<float> out) {
  const std::size_t bins = symmetry.bins;
  const std::size_t size = descriptors.size() / bins;
  const std::size_t panel_count = (size + kColumns - 1) / kColumns;
  kernels::cpu::Scratch<float> storage;
  float* const panels = storage.reserve(panel_count * kColumns * bins);
  tbb::parallel_for(std::size_t{0}, panel_count, [&](std::size_t p) {
    pack(descriptors, bins, p * kColumns, kColumns, panels + p * kColumns * bins);
  });
  tbb::parallel_for(
      start_row, size, kRows,
      [&](std::size_t first_row) {
        thread_local kernels::cpu::Scratch<float> scratch;
        float* const rows = scratch.reserve(kRows * bins);
        pack(descriptors, bins, first_row, kRows, rows);
        for (std::size_t first_column = 0; first_column <= first_row; first_column += kColumns) {
          float best[kRows][kColumns];
          best_overlaps(symmetry, rows, panels + first_column * bins, &best[0][0]);
          for (std::size_t row = first_row; row < std::min(first_row + kRows, size); ++row) {
            for (std::size_t column = first_column;
                 column < std::min(first_column + kColumns, row + 1); ++column) {
              out[row * size + column] = out[column * size + row] =
                  2 - 2 * best[row - first_row][column - first_column];
            }
          }
        }
      },
      tbb::simple_partitioner());
}

// Costs no instruction, and keeps the compiler from taking a minimum out of its loop.
HWY_INLINE void pretend_to_change(Vector& vector) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  benchmark::DoNotOptimize(vector);
#elif HWY_ARCH_X86
  asm volatile("" : "+v"(vector.raw));
#else
  asm volatile("" : "+w"(vector.raw));
#endif
}

std::uint64_t peak() {
  constexpr std::uint64_t kSteps = 1'000'000;
  constexpr std::size_t kSide = kLanes == 16 ? 4 : 3;
  const Tag d;
  float seeds[2 * kSide] = {};
  benchmark::DoNotOptimize(seeds);
  Vector a[kSide];
  Vector b[kSide];
  Vector sums[kSide * kSide];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kSide; ++i) {
    a[i] = hn::Set(d, seeds[i]);
    b[i] = hn::Set(d, seeds[kSide + i]);
  }
#pragma GCC unroll 16
  for (Vector& sum : sums) sum = hn::Zero(d);
  for (std::uint64_t step = 0; step < kSteps; ++step) {
#pragma GCC unroll 16
    for (Vector& operand : a) pretend_to_change(operand);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kSide * kSide; ++i)
      sums[i] = hn::Add(sums[i], least(a[i / kSide], b[i % kSide]));
  }
#pragma GCC unroll 16
  for (const Vector& sum : sums) seeds[0] += hn::GetLane(sum);
  benchmark::DoNotOptimize(seeds);
  return kSteps * kSide * kSide * kLanes;
}

}  // namespace shapedex::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shapedex::bench {

HWY_EXPORT(inv_l1);
HWY_EXPORT(peak);

void float_inv_l1(const kernels::Symmetry& symmetry, std::span<const float> descriptors,
                  std::size_t start_row, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(inv_l1)(symmetry, descriptors, start_row, out);
}

std::uint64_t run_float_peak() { return HWY_DYNAMIC_DISPATCH(peak)(); }

}  // namespace shapedex::bench
#endif
