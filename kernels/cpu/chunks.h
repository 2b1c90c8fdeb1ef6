// Work on one mesh, spread over idle cores without changing a bit of the result.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>

#include "kernels/cpu/simd.h"

namespace shapedex::kernels::cpu {

/// Joins `of_chunk(first, count)` over [0, size) along a tree that depends on `size` alone.
template <class OfChunk, class Join>
auto reduce_chunks(std::size_t size, const OfChunk& of_chunk, const Join& join) {
  using Result = decltype(of_chunk(size, size));
  if (size <= kChunkFaces) return of_chunk(0, size);
  return tbb::parallel_deterministic_reduce(
      tbb::blocked_range<std::size_t>(0, (size + kChunkFaces - 1) / kChunkFaces), Result{},
      [&](const tbb::blocked_range<std::size_t>& one_chunk, const Result&) {
        const std::size_t first = one_chunk.begin() * kChunkFaces;
        return of_chunk(first, std::min(kChunkFaces, size - first));
      },
      [&](Result left, const Result& right) {
        join(left, right);
        return left;
      });
}

/// Adds up `kernel(mesh, faces, arguments...)` over all faces.
template <class Sums, class... Arguments>
Sums sum_faces(Sums (*kernel)(const MeshView&, std::span<const Face>, const Arguments&...),
               const MeshView& mesh, const Arguments&... arguments) {
  return reduce_chunks(
      mesh.faces.size(),
      [&](std::size_t first, std::size_t count) {
        return kernel(mesh, mesh.faces.subspan(first, count), arguments...);
      },
      accumulate<Sums>);
}

}  // namespace shapedex::kernels::cpu
