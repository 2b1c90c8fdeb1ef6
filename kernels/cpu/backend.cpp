#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/distances.h"
#include "kernels/cpu/nearest.h"
#include "kernels/cpu/simd.h"

namespace shapedex::kernels::cpu {
namespace {

// Joins `of_chunk(first, count)` over [0, size) along a tree that depends on `size` alone.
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

template <class Input, class Function>
auto parallel_map(std::span<const Input> inputs, const Function& function) {
  std::vector<decltype(function(inputs[0]))> results(inputs.size());
  tbb::parallel_for(std::size_t{0}, inputs.size(),
                    [&](std::size_t i) { results[i] = function(inputs[i]); });
  return results;
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(InstructionSet set) : simd_(simd_kernels(set)) {}

  [[nodiscard]] std::string name() const override {
    return std::string("CPU (") + simd_.name + ")";
  }

  std::vector<Surface> surfaces(std::span<const MeshView> meshes) override {
    return parallel_map(meshes, [&](const MeshView& mesh) {
      const auto [pose, shape_indices] = prepare(mesh);
      Surface surface{pose, {}};
      for (std::size_t first = 0; first < mesh.faces.size(); first += kChunkFaces) {
        const auto faces =
            mesh.faces.subspan(first, std::min(kChunkFaces, mesh.faces.size() - first));
        const SourceColumns chunk = simd_.sources(mesh, faces, pose, shape_indices.data());
        for (int c = 0; c < kColumnCount; ++c) {
          std::vector<float>& column = surface.sources.columns[c];
          column.insert(column.end(), chunk.columns[c], chunk.columns[c] + chunk.size);
        }
      }
      return surface;
    });
  }

  std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                          const Grid& grid) override {
    return parallel_map(sources, [&](const Sources& all) {
      const auto of_chunk = [&](std::size_t first, std::size_t count) {
        SourceColumns chunk{{}, count};
        for (int c = 0; c < kColumnCount; ++c) chunk.columns[c] = all.columns[c].data() + first;
        return simd_.gaussian_sums(chunk, grid);
      };
      return reduce_chunks(all.size(), of_chunk, accumulate<GaussianSums>);
    });
  }

  std::vector<Description> describe(std::span<const MeshView> meshes,
                                    std::span<const Grid> grids) override {
    return parallel_map(meshes, [&](const MeshView& mesh) {
      const Prepared prepared = prepare(mesh);
      const auto of_chunk = [&](std::size_t first, std::size_t count) {
        const SourceColumns chunk = simd_.sources(mesh, mesh.faces.subspan(first, count),
                                                  prepared.pose, prepared.shape_indices.data());
        std::vector<GaussianSums> sums;
        for (const Grid& grid : grids) sums.push_back(simd_.gaussian_sums(chunk, grid));
        return sums;
      };
      const auto join = [](std::vector<GaussianSums>& left,
                           const std::vector<GaussianSums>& right) {
        for (std::size_t i = 0; i < left.size(); ++i) accumulate(left[i], right[i]);
      };
      return Description{prepared.pose, reduce_chunks(mesh.faces.size(), of_chunk, join)};
    });
  }

  void distances(std::span<const MatchChannel> channels, std::span<float> out) override {
    cpu::distances(simd_, channels, out);
  }

  SearchResult nearest(const Search& search) override { return cpu::nearest(simd_, search); }

 private:
  // What has to be known of the whole mesh before any face can become a source.
  struct Prepared {
    Pose pose;
    std::vector<float> shape_indices;
  };

  [[nodiscard]] Prepared prepare(const MeshView& mesh) const {
    const Pose principal = principal_pose(reduce_chunks(
        mesh.faces.size(),
        [&](std::size_t first, std::size_t count) {
          return simd_.moments(mesh, mesh.faces.subspan(first, count));
        },
        accumulate<Moments>));
    const Extents extents = reduce_chunks(
        mesh.faces.size(),
        [&](std::size_t first, std::size_t count) {
          return simd_.extents(mesh, mesh.faces.subspan(first, count), principal);
        },
        accumulate<Extents>);
    Prepared prepared{signed_pose(principal, extents), std::vector<float>(mesh.vertices.size())};
    simd_.shape_indices(mesh, prepared.pose, prepared.shape_indices.data());
    return prepared;
  }

  SimdKernels simd_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(InstructionSet set) {
  return std::make_unique<CpuBackend>(set);
}

}  // namespace shapedex::kernels::cpu
