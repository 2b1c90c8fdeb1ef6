// Depth images. A block owns one view of a mesh, or of a piece of a large one, and draws it in
// shared memory. A team of lanes shares out the rows of one triangle. Bound by instruction issue,
// with some lanes idle, since spans differ in length. No value that counts is negative, so floats
// order as their bits do.
#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Enough to repay clearing a view and writing it out.
constexpr std::uint32_t kPieceFaces = 16 * kChunkSize;

struct DrawnPiece {
  FaceChunk faces;  // With the mesh counted from the first that is drawn.
  unsigned team;
  bool is_whole;
};

// The more triangles a mesh has, the fewer rows each of them crosses.
unsigned team_for(std::uint32_t faces) {
  unsigned team = 8;
  for (std::uint32_t most = 2048; team > 1 && faces > most; most *= 4) team /= 2;
  return team;
}

using ViewShared = int[kViewFloats];

// Rows are a multiple of 32 words apart, so without this the lanes on an upright edge would all
// meet in one bank.
__device__ int banked(int row, int in_row) { return row * kRowFloats + (in_row ^ (row & 31)); }

__global__ void __launch_bounds__(kChunkThreads)
    draw_views(DeviceMeshes meshes, const DrawnPiece* pieces, const Camera* cameras, int* images) {
  auto& image = shared_memory<ViewShared>();
  const DrawnPiece piece = pieces[blockIdx.x / kViews];
  const auto view = static_cast<int>(blockIdx.x % kViews);
  for (unsigned i = threadIdx.x; i < kViewFloats; i += kChunkThreads) image[i] = 0;
  __syncthreads();
  for (unsigned face = threadIdx.x / piece.team; face < piece.faces.faces;
       face += kChunkThreads / piece.team) {
    math::draw_triangle(
        cameras[piece.faces.mesh], view, meshes.triangle<float>(piece.faces, face),
        [&](int row, int column, const math::Pixel<float>& pixel) {
          int* const front = &image[banked(row, column)];
#pragma unroll
          for (int layer = 0; layer < kLayers; ++layer)
            atomicMax(front + layer * kViewSide,
                      static_cast<int>(__float_as_uint(pixel.layers[layer])));
        },
        static_cast<int>(threadIdx.x % piece.team), static_cast<int>(piece.team));
  }
  __syncthreads();
  int* const out = images + std::size_t{piece.faces.mesh} * kImageFloats + view * kViewFloats;
  for (int i = static_cast<int>(threadIdx.x); i < kViewFloats; i += kChunkThreads) {
    const int value = image[banked(i / kRowFloats, i % kRowFloats)];
    if (piece.is_whole) {
      out[i] = value;
    } else if (value > 0) {
      atomicMax(out + i, value);
    }
  }
}

}  // namespace

DeviceArray<float> depth_images(Stream& stream, const MeshBatch& batch, std::size_t first_mesh,
                                std::uint32_t count, const Camera* cameras) {
  std::vector<DrawnPiece> pieces;
  bool are_all_whole = true;
  for (std::uint32_t mesh = 0; mesh < count; ++mesh) {
    const std::uint32_t start = batch.face_starts[first_mesh + mesh];
    const std::uint32_t faces = batch.face_starts[first_mesh + mesh + 1] - start;
    are_all_whole = are_all_whole && faces <= kPieceFaces;
    for (std::uint32_t first = 0; first == 0 || first < faces; first += kPieceFaces) {
      pieces.push_back({{mesh, start + first, std::min(kPieceFaces, faces - first)},
                        team_for(faces),
                        faces <= kPieceFaces});
    }
  }
  const std::size_t floats = std::size_t{count} * kImageFloats;
  auto images = are_all_whole ? stream.allocate<float>(floats) : stream.zeros<float>(floats);
  stream.launch<ViewShared>(draw_views, pieces.size() * kViews, kChunkThreads, batch.device(),
                            stream.upload(pieces).get(), cameras,
                            reinterpret_cast<int*>(images.get()));
  return images;
}

}  // namespace shapedex::kernels::cuda
