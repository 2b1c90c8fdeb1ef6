// Shape indices. A stable sort groups the corners of all faces by vertex; a thread then owns one
// vertex and walks its fan twice, in face order, so no sum needs an atomic. Bound by the sort.
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Corner 3 f + i is corner i of face f.
__global__ void __launch_bounds__(kChunkThreads)
    list_corners(DeviceMeshes meshes, std::uint32_t* vertex_of, std::uint32_t* corners) {
  const FaceChunk chunk = meshes.chunks[blockIdx.x];
  const auto* indices = reinterpret_cast<const std::uint32_t*>(meshes.faces);
  for (unsigned i = threadIdx.x; i < 3 * chunk.faces; i += kChunkThreads) {
    const std::uint32_t corner = 3 * chunk.first_face + i;
    vertex_of[corner] = chunk.first_vertex + indices[corner];
    corners[corner] = corner;
  }
}

struct Fans {
  std::uint32_t count;
  const std::uint32_t* vertices;
  const std::uint32_t* ends;  // Into `corners`.
  const std::uint32_t* corners;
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
__device__ math::Triangle<float> triangle_from(std::uint32_t corner, const Point* vertices,
                                               const Face* faces) {
  const auto [a, b, c] = faces[corner / 3];
  const unsigned turn = corner % 3;
  return math::triangle_at<float>(vertices, turn == 0   ? Face{a, b, c}
                                            : turn == 1 ? Face{b, c, a}
                                                        : Face{c, a, b});
}

__global__ void __launch_bounds__(kChunkThreads)
    fan_shape_indices(DeviceMeshes meshes, Fans fans, const MeshFacts* facts, unsigned mesh_count,
                      float* shape_indices) {
  const unsigned fan = blockIdx.x * kChunkThreads + threadIdx.x;
  if (fan >= fans.count) return;
  const std::uint32_t vertex = fans.vertices[fan];
  const std::uint32_t begin = fan == 0 ? 0 : fans.ends[fan - 1];
  const std::uint32_t end = fans.ends[fan];
  const MeshFacts mesh = facts[mesh_of(vertex, facts, mesh_count)];
  const Point* vertices = meshes.vertices + mesh.first_vertex;

  math::FanNormal<float> normal{};
  for (std::uint32_t i = begin; i < end; ++i) {
    normal = normal +
             fan_normal_term(mesh.frame, triangle_from(fans.corners[i], vertices, meshes.faces));
  }
  math::FanTensor<float> tensor{};
  for (std::uint32_t i = begin; i < end; ++i) {
    const auto triangle = triangle_from(fans.corners[i], vertices, meshes.faces);
    tensor = tensor + fan_tensor_term(normal.sum, triangle, length(area_normal(triangle)));
  }
  shape_indices[vertex] = shape_index(normal, tensor, mesh.height_noise);
}

}  // namespace

DeviceArray<float> shape_indices(Stream& stream, const MeshBatch& batch,
                                 std::span<const Pose> poses) {
  const std::size_t corner_count = std::size_t{3} * batch.face_starts.back();
  const std::size_t vertex_count = batch.vertex_starts.back();
  const auto vertex_of = stream.allocate<std::uint32_t>(corner_count);
  const auto corners = stream.allocate<std::uint32_t>(corner_count);
  stream.launch(list_corners, batch.chunks.size(), kChunkThreads, batch.device(), vertex_of.get(),
                corners.get());
  thrust::stable_sort_by_key(stream.thrust(), vertex_of.get(), vertex_of.get() + corner_count,
                             corners.get());

  const auto fan_vertices = stream.allocate<std::uint32_t>(vertex_count);
  const auto fan_ends = stream.allocate<std::uint32_t>(vertex_count);
  const auto last = thrust::reduce_by_key(
      stream.thrust(), vertex_of.get(), vertex_of.get() + corner_count,
      thrust::make_constant_iterator(std::uint32_t{1}), fan_vertices.get(), fan_ends.get());
  thrust::inclusive_scan(stream.thrust(), fan_ends.get(), last.second, fan_ends.get());
  const Fans fans{static_cast<std::uint32_t>(last.first - fan_vertices.get()), fan_vertices.get(),
                  fan_ends.get(), corners.get()};

  std::vector<MeshFacts> facts;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    facts.push_back({math::frame_of<float>(poses[i]),
                     math::height_noise<float>(batch.meshes[i], poses[i]), batch.vertex_starts[i]});
  }
  auto result = stream.allocate<float>(vertex_count);
  stream.launch(fan_shape_indices, blocks_for(fans.count, kChunkThreads), kChunkThreads,
                batch.device(), fans, stream.upload(facts).get(),
                static_cast<unsigned>(facts.size()), result.get());
  return result;
}

}  // namespace shapedex::kernels::cuda
