#include <algorithm>
#include <iterator>

#include "kernels/cuda/codes.cuh"
#include "kernels/cuda/context_stages.cuh"
#include "kernels/cuda/cuda.h"
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/stream_pool.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Faces whose sources and sort keys are on the device at once: about 100 bytes each. Enough for
// twenty blocks on each multiprocessor of an H100.
constexpr std::size_t kSlabFaces = std::size_t{3} << 20;

// Meshes whose images are on the device at once: with their samples, about 1.4 MiB each.
constexpr std::size_t kDrawnMeshes = 512;

// Calls `consume(sources)` for each slab of the batch.
template <class Consume>
void for_each_slab(Stream& stream, const MeshBatch& batch, std::span<const Pose> found,
                   std::size_t slab_faces, const Consume& consume) {
  const auto shape = shape_indices(stream, batch, found, slab_faces);
  const auto frames = upload_frames(stream, found);
  for (std::span<const FaceChunk> rest = batch.chunks; !rest.empty();) {
    const auto end = std::find_if(rest.begin(), rest.end(), [&](const FaceChunk& chunk) {
      return chunk.first_face - rest.front().first_face >= slab_faces;
    });
    consume(sources(stream, batch, {rest.begin(), end}, frames.get(), shape.get()));
    rest = {end, rest.end()};
  }
}

// Calls `consume(first mesh, samples)` for each group of the batch's meshes.
template <class Consume>
void for_each_drawn_group(Stream& stream, const MeshBatch& batch, std::span<const Pose> found,
                          const Consume& consume) {
  const std::vector<VisibleFrames> all = visible_frames(stream, batch, found);
  for (std::size_t first = 0; first < all.size(); first += kDrawnMeshes) {
    const auto group = std::span(all).subspan(first, std::min(kDrawnMeshes, all.size() - first));
    std::vector<Camera> host_cameras;
    for (std::size_t i = 0; i < group.size(); ++i)
      host_cameras.push_back(camera_for(batch.meshes[first + i], group[i]));
    const auto cameras = stream.upload(host_cameras);
    const auto images = depth_images(stream, batch, first, group.size(), cameras.get());
    consume(first, visible_sources(stream, images.get(), cameras.get(), group));
  }
}

void append(Stream& stream, const SourceRun& run, int columns, Sources& to) {
  for (int c = 0; c < columns; ++c) {
    std::vector<float>& column = to.columns[c];
    column.resize(column.size() + run.size);
    stream.download(run.values + c * run.stride, std::span(column).last(run.size));
  }
}

DeviceSources upload_sources(Stream& stream, std::span<const Sources> batch) {
  std::vector<std::span<const float>> columns;
  for (const Sources& one : batch)
    columns.insert(columns.end(), one.columns.begin(), one.columns.end());
  DeviceSources result{stream.upload(columns), {}};
  const float* values = result.storage.get();
  for (std::uint32_t mesh = 0; mesh < batch.size(); ++mesh) {
    const auto size = static_cast<std::uint32_t>(batch[mesh].size());
    for (std::uint32_t first = 0; first < size; first += kChunkSize) {
      result.runs.push_back({values + first, size, std::min(kChunkSize, size - first), mesh});
    }
    for (const auto& column : batch[mesh].columns) values += column.size();
  }
  return result;
}

std::vector<Description> describe_batch(Stream& stream, std::span<const MeshView> meshes,
                                        std::span<const Grid> grids, std::size_t slab_faces) {
  const MeshBatch batch(stream, meshes);
  const std::vector<Pose> found = poses(stream, batch);
  const auto size = [&](std::size_t g) { return grids[g].poses() * grids[g].bins(); };
  std::vector<DeviceArray<double>> sums;
  for (std::size_t g = 0; g < grids.size(); ++g)
    sums.push_back(stream.zeros<double>(meshes.size() * size(g)));
  if (any_from(Origin::kTriangles, grids)) {
    for_each_slab(stream, batch, found, slab_faces, [&](const DeviceSources& slab) {
      for (std::size_t g = 0; g < grids.size(); ++g) {
        if (grids[g].origin() == Origin::kTriangles)
          add_gaussian_sums(stream, slab, grids[g], sums[g].get());
      }
    });
  }
  if (any_from(Origin::kVisible, grids)) {
    for_each_drawn_group(stream, batch, found, [&](std::size_t first, const DeviceSamples& group) {
      for (std::size_t g = 0; g < grids.size(); ++g) {
        if (grids[g].origin() != Origin::kVisible) continue;
        add_gaussian_sums(stream, group.runs(grids[g].poses()), grids[g],
                          sums[g].get() + first * size(g));
      }
    });
  }
  // Every kernel is queued before the host waits for any.
  std::vector<DeviceArray<std::int8_t>> bytes(grids.size());
  for (std::size_t g = 0; g < grids.size(); ++g) {
    if (const code::Projection* projection = grids[g].projection())
      bytes[g] = projected_codes(stream, *projection, sums[g].get(), meshes.size());
  }
  std::vector<Description> result;
  for (const Pose& pose : found) result.push_back({pose, {}});
  for (std::size_t g = 0; g < grids.size(); ++g) {
    std::vector<GaussianSums> of_grid(meshes.size());
    std::vector<Code> codes(meshes.size());
    if (const code::Projection* projection = grids[g].projection()) {
      codes =
          stream.download_rows(bytes[g].get(), meshes.size(), projection->basis().sizes.values());
    } else {
      of_grid = stream.download_rows(sums[g].get(), meshes.size(), size(g));
    }
    for (std::size_t i = 0; i < meshes.size(); ++i) {
      result[i].sums.push_back(std::move(of_grid[i]));
      result[i].codes.push_back(std::move(codes[i]));
    }
  }
  return result;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::vector<Device> chosen)
      : devices_(std::move(chosen)), streams_(devices_) {}

  [[nodiscard]] std::string name() const override {
    const std::string count = devices_.size() > 1 ? std::to_string(devices_.size()) + " x " : "";
    return "CUDA (" + count + devices_.front().name + ")";
  }

  [[nodiscard]] BatchHints batch_hints() const override {
    // Two calls to a device overlap copies with kernels. Unlike the CPU's, a search's thresholds do
    // not fall as it goes, so it refines about 1.4 pairs for each that the CPU would.
    return {.batch_faces = kSlabFaces / 2,
            .batches = StreamPool::kStreamsPerDevice * devices_.size(),
            .calls = 2 * devices_.size(),
            .search_rows = 4096,
            .kept_bytes = std::ranges::min(devices_, {}, &Device::memory_bytes).memory_bytes / 2,
            .refining_cost = 1.4 * kRefiningCost};
  }

  std::vector<Surface> surfaces(std::span<const MeshView> meshes) override {
    return in_batches_that_fit(
        meshes, [](Stream& stream, std::span<const MeshView> part, std::size_t slab_faces) {
          const MeshBatch batch(stream, part);
          const std::vector<Pose> found = poses(stream, batch);
          std::vector<Surface> result(part.size());
          for_each_slab(stream, batch, found, slab_faces, [&](const DeviceSources& slab) {
            for (const SourceRun& run : slab.runs)
              append(stream, run, kTriangleColumns, result[run.mesh].sources);
          });
          for (std::size_t i = 0; i < part.size(); ++i) result[i].pose = found[i];
          return result;
        });
  }

  std::vector<VisibleSources> visible_sources(std::span<const MeshView> meshes) override {
    return in_batches_that_fit(
        meshes, [](Stream& stream, std::span<const MeshView> part, std::size_t) {
          const MeshBatch batch(stream, part);
          std::vector<VisibleSources> result(part.size());
          const auto collect = [&](std::size_t first, const DeviceSamples& group) {
            for (const SourceRun& run : group.runs(kVisiblePoses).runs) {
              append(stream, run, kColumnCount,
                     result[first + run.mesh / kVisiblePoses][run.mesh % kVisiblePoses]);
            }
          };
          for_each_drawn_group(stream, batch, poses(stream, batch), collect);
          return result;
        });
  }

  std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                          const Grid& grid) override {
    return in_batches_that_fit(
        sources, [&](Stream& stream, std::span<const Sources> part, std::size_t) {
          const auto sums = stream.zeros<double>(part.size() * grid.bins());
          add_gaussian_sums(stream, upload_sources(stream, part), grid, sums.get());
          return stream.download_rows(sums.get(), part.size(), grid.bins());
        });
  }

  std::vector<Description> describe(std::span<const MeshView> meshes,
                                    std::span<const Grid> grids) override {
    return in_batches_that_fit(
        meshes, [&](Stream& stream, std::span<const MeshView> part, std::size_t slab_faces) {
          return describe_batch(stream, part, grids, slab_faces);
        });
  }

  void distances(std::span<const MatchChannel> channels, std::span<float> out) override {
    streams_.run(
        [&](Stream& stream) { stream.download(cuda::distances(stream, channels).get(), out); });
  }

  SearchResult nearest(const Search& search) override {
    return streams_.run([&](Stream& stream) { return cuda::nearest(stream, search); });
  }

  contexts::Backend& contexts() override { return *contexts_; }
  code::Backend& codes() override { return *codes_; }

 private:
  // After each allocation failure, halves the batch or, once that is one mesh, its slabs.
  template <class Item, class Work,
            class Results = std::invoke_result_t<Work, Stream&, std::span<const Item>, std::size_t>>
  Results in_batches_that_fit(std::span<const Item> items, const Work& work) {
    Results results;
    std::size_t slab_faces = kSlabFaces;
    for (std::size_t size = items.size(); !items.empty();) {
      size = std::min(size, items.size());
      try {
        auto part = streams_.run(
            [&](Stream& stream) { return work(stream, items.first(size), slab_faces); });
        std::move(part.begin(), part.end(), std::back_inserter(results));
        items = items.subspan(size);
      } catch (const OutOfDeviceMemory&) {
        if (slab_faces <= kChunkSize) throw;
        (size > 1 ? size : slab_faces) /= 2;
      }
    }
    return results;
  }

  std::vector<Device> devices_;
  StreamPool streams_;
  std::unique_ptr<contexts::Backend> contexts_ = make_context_backend(streams_);
  std::unique_ptr<code::Backend> codes_ = make_code_backend(streams_);
};

}  // namespace

std::vector<Device> devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw DeviceFailure("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                        " is installed");
  }
  check(status);
  std::vector<Device> found;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device));
    found.push_back({device, properties.name, properties.totalGlobalMem});
  }
  return found;
}

std::unique_ptr<Backend> make_backend(std::vector<Device> chosen) {
  return std::make_unique<CudaBackend>(std::move(chosen));
}

}  // namespace shapedex::kernels::cuda
