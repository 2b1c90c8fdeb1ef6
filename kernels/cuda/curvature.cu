// Shape indices. A stable sort groups the corners of all faces by vertex; a thread then owns one
// vertex and walks its fan twice, in face order, so no sum needs an atomic. Bound by the sort.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <algorithm>

#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/thrust_policy.cuh"

namespace shapedex::kernels::cuda {
namespace {

struct VertexRange {
  std::uint32_t begin, end;

  SHAPEDEX_FORMULA bool operator()(std::uint32_t vertex) const {
    return vertex >= begin && vertex < end;
  }
};

// Sorted by vertex. Corner 3 f + i is corner i of face f.
struct Fans {
  std::uint32_t count;
  const std::uint32_t* vertices;
  const std::uint32_t* corners;

  // Where the fan of this vertex starts, or that of the next one that has any.
  [[nodiscard]] __device__ std::uint32_t start_of(std::uint32_t vertex) const {
    std::uint32_t first = 0;
    for (std::uint32_t end = count; first < end;) {
      const std::uint32_t middle = first + (end - first) / 2;
      if (vertices[middle] < vertex) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return first;
  }
};

struct MeshFacts {
  Frame frame;
  float height_noise;
  std::uint32_t first_vertex;
};

__device__ unsigned mesh_of(std::uint32_t vertex, const MeshFacts* facts, unsigned mesh_count) {
  unsigned first = 0;
  for (unsigned end = mesh_count; end - first > 1;) {
    const unsigned middle = (first + end) / 2;
    if (facts[middle].first_vertex <= vertex) {
      first = middle;
    } else {
      end = middle;
    }
  }
  return first;
}

// The corner's triangle, turned so that the corner comes first.
__device__ math::Triangle<float> triangle_from(std::uint32_t corner, const DeviceMeshes& meshes) {
  const auto [a, b, c] = meshes.faces[corner / 3];
  const unsigned turn = corner % 3;
  return math::triangle_at<float>(meshes.vertices, turn == 0   ? Face{a, b, c}
                                                   : turn == 1 ? Face{b, c, a}
                                                               : Face{c, a, b});
}

__global__ void __launch_bounds__(kChunkThreads)
    fan_shape_indices(DeviceMeshes meshes, Fans fans, VertexRange range, const MeshFacts* facts,
                      unsigned mesh_count, float* shape_indices) {
  const std::uint32_t vertex = range.begin + blockIdx.x * kChunkThreads + threadIdx.x;
  if (vertex >= range.end) return;
  const std::uint32_t begin = fans.start_of(vertex);
  std::uint32_t end = begin;
  while (end < fans.count && fans.vertices[end] == vertex) ++end;
  if (begin == end) return;
  const MeshFacts mesh = facts[mesh_of(vertex, facts, mesh_count)];

  math::FanNormal<float> normal{};
  for (std::uint32_t i = begin; i < end; ++i) {
    normal = normal + fan_normal_term(mesh.frame, triangle_from(fans.corners[i], meshes));
  }
  math::FanTensor<float> tensor{};
  for (std::uint32_t i = begin; i < end; ++i) {
    const auto triangle = triangle_from(fans.corners[i], meshes);
    tensor = tensor + fan_tensor_term(normal.sum, triangle, length(area_normal(triangle)));
  }
  shape_indices[vertex] = shape_index(normal, tensor, mesh.height_noise);
}

void fill_range(Stream& stream, const MeshBatch& batch, const MeshFacts* facts, VertexRange range,
                float* shape_indices) {
  const auto* all = reinterpret_cast<const std::uint32_t*>(batch.device().faces);
  const std::uint32_t all_count = 3 * batch.face_starts.back();
  // Counting and choosing would each wait for the stream.
  const bool takes_all = range.end - range.begin == batch.vertex_starts.back();
  const auto count = static_cast<std::uint32_t>(
      takes_all ? all_count : thrust::count_if(thrust_policy(stream), all, all + all_count, range));
  const auto corners = stream.allocate<std::uint32_t>(count);
  const auto vertex_of = stream.allocate<std::uint32_t>(count);
  const thrust::counting_iterator<std::uint32_t> numbers(0);
  if (takes_all) {
    thrust::sequence(thrust_policy(stream), corners.get(), corners.get() + count);
  } else {
    thrust::copy_if(thrust_policy(stream), numbers, numbers + all_count, all, corners.get(), range);
  }
  thrust::gather(thrust_policy(stream), corners.get(), corners.get() + count, all, vertex_of.get());
  thrust::stable_sort_by_key(thrust_policy(stream), vertex_of.get(), vertex_of.get() + count,
                             corners.get());
  stream.launch(fan_shape_indices, blocks_for(range.end - range.begin, kChunkThreads),
                kChunkThreads, batch.device(), Fans{count, vertex_of.get(), corners.get()}, range,
                facts, static_cast<unsigned>(batch.meshes.size()), shape_indices);
}

}  // namespace

DeviceArray<float> shape_indices(Stream& stream, const MeshBatch& batch,
                                 std::span<const Pose> poses, std::size_t slab_faces) {
  std::vector<MeshFacts> facts;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    facts.push_back({math::frame_of<float>(poses[i]),
                     static_cast<float>(height_noise(batch.meshes[i], poses[i])),
                     batch.vertex_starts[i]});
  }
  const auto device_facts = stream.upload(facts);
  const std::uint32_t vertices = batch.vertex_starts.back();
  auto result = stream.allocate<float>(vertices);
  const std::uint32_t step = blocks_for(vertices, blocks_for(batch.face_starts.back(), slab_faces));
  for (std::uint32_t first = 0; first < vertices; first += step) {
    fill_range(stream, batch, device_facts.get(), {first, std::min(first + step, vertices)},
               result.get());
  }
  return result;
}

}  // namespace shapedex::kernels::cuda
