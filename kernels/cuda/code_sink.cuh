// Where code_tile.cuh puts the pairs that it has compared.
#pragma once

#include <cstdint>

#include "kernels/cuda/stream.cuh"
#include "kernels/math/code.h"

namespace shapedex::kernels::cuda {

struct CodePair {
  unsigned row, column;
  int square;
};

/// Keeps the least `k` keys in rising order, with no lock. Each place keeps the lesser of its own
/// key and the one that comes, and passes the other on. Keys only fall, so a stale read can only
/// make a key start earlier than it must, and the outcome is the same in any order.
__device__ __forceinline__ void keep_least(math::CodeKey* list, unsigned k, math::CodeKey key) {
  const volatile math::CodeKey* const fresh = list;
  if (key >= fresh[k - 1]) return;
  unsigned place = 0;
  for (unsigned end = k - 1; place < end;) {
    const unsigned middle = (place + end) / 2;
    if (fresh[middle] < key) {
      place = middle + 1;
    } else {
      end = middle;
    }
  }
  for (; place < k; ++place) {
    const math::CodeKey old = atomicMin(list + place, key);
    if (old == key) return;  // Both are the bound that the list was filled with.
    key = max(key, old);
  }
}

/// With a matrix, takes every pair. With `pairs`, collects those within fixed bounds, which are
/// lists of one key. With neither, keeps the lists.
struct CodeSink {
  float* matrix = nullptr;
  std::size_t stride = 0;
  float scale = 0;

  /// [place][k], filled with their bounds at first. Only a mutual pass has those of columns.
  math::CodeKey* row_lists = nullptr;
  math::CodeKey* column_lists = nullptr;
  unsigned k = 1;

  CodePair* pairs = nullptr;
  unsigned* pair_count = nullptr;  ///< Ends above `capacity` if pairs were lost.
  unsigned capacity = 0;

  /// No greater square can enter a list.
  __device__ int bound(const volatile math::CodeKey* lists, std::size_t place) const {
    return matrix != nullptr ? INT32_MAX : math::square_of(lists[place * k + k - 1]);
  }

  /// The places count from the first row and column of the launch.
  __device__ void take(CodePair pair, std::size_t row_place, std::size_t column_place) const {
    const math::CodeKey for_row = math::code_key(pair.square, pair.column);
    const math::CodeKey for_column = math::code_key(pair.square, pair.row);
    if (matrix != nullptr) {
      matrix[row_place * stride + column_place] = math::code_distance(scale, pair.square);
    } else if (pairs == nullptr) {
      keep_least(row_lists + row_place * k, k, for_row);
      if (column_lists != nullptr) keep_least(column_lists + column_place * k, k, for_column);
    } else if (for_row < row_lists[row_place] ||
               (column_lists != nullptr && for_column < column_lists[column_place])) {
      if (*static_cast<volatile unsigned*>(pair_count) > capacity) return;  // Or it might wrap.
      const unsigned place = atomicAdd(pair_count, 1U);
      if (place < capacity) pairs[place] = pair;
    }
  }
};

}  // namespace shapedex::kernels::cuda
