#include <algorithm>
#include <iterator>

#include "kernels/cuda/cuda.h"
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/stream_pool.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Faces whose sources and sort keys are on the device at once: about 100 bytes each. Enough for
// twenty blocks on each multiprocessor of an H100.
constexpr std::size_t kSlabFaces = std::size_t{3} << 20;

// Calls `consume(sources)` for each slab of the batch, and returns the poses.
template <class Consume>
std::vector<Pose> for_each_slab(Stream& stream, std::span<const MeshView> meshes,
                                std::size_t slab_faces, const Consume& consume) {
  const MeshBatch batch(stream, meshes);
  std::vector<Pose> found = poses(stream, batch);
  const auto shape = shape_indices(stream, batch, found, slab_faces);
  const auto frames = upload_frames(stream, found);
  for (std::span<const FaceChunk> rest = batch.chunks; !rest.empty();) {
    const auto end = std::find_if(rest.begin(), rest.end(), [&](const FaceChunk& chunk) {
      return chunk.first_face - rest.front().first_face >= slab_faces;
    });
    consume(sources(stream, batch, {rest.begin(), end}, frames.get(), shape.get()));
    rest = {end, rest.end()};
  }
  return found;
}

void append(Stream& stream, const SourceRun& run, Sources& to) {
  for (int c = 0; c < kColumnCount; ++c) {
    std::vector<float>& column = to.columns[c];
    column.resize(column.size() + run.size);
    stream.download(run.values + c * run.stride, std::span(column).last(run.size));
  }
}

DeviceSources upload_sources(Stream& stream, std::span<const Sources> batch) {
  std::vector<std::span<const float>> columns;
  for (const Sources& one : batch)
    columns.insert(columns.end(), one.columns.begin(), one.columns.end());
  DeviceSources result;
  const float* values = result.storage.emplace_back(stream.upload(columns)).get();
  for (std::uint32_t mesh = 0; mesh < batch.size(); ++mesh) {
    const auto size = static_cast<std::uint32_t>(batch[mesh].size());
    for (std::uint32_t first = 0; first < size; first += kChunkSize) {
      result.runs.push_back({values + first, size, std::min(kChunkSize, size - first), mesh});
    }
    values += std::size_t{kColumnCount} * size;
  }
  return result;
}

std::vector<GaussianSums> download_sums(Stream& stream, const double* sums, std::size_t meshes,
                                        std::size_t bins) {
  const std::vector<double> all = stream.download(sums, meshes * bins);
  std::vector<GaussianSums> result;
  for (const double* first = all.data(); result.size() < meshes; first += bins) {
    result.emplace_back(first, first + bins);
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

  [[nodiscard]] Appetite appetite() const override {
    // Two calls to a device overlap copies with kernels; a search uploads its columns every call.
    return {.batch_faces = kSlabFaces / 2, .calls = 2 * devices_.size(), .search_rows = 4096};
  }

  std::vector<Surface> surfaces(std::span<const MeshView> meshes) override {
    return in_batches_that_fit(meshes, [](Stream& stream, std::span<const MeshView> part,
                                          std::size_t slab_faces) {
      std::vector<Surface> result(part.size());
      const auto found = for_each_slab(stream, part, slab_faces, [&](const DeviceSources& slab) {
        for (const SourceRun& run : slab.runs) append(stream, run, result[run.mesh].sources);
      });
      for (std::size_t i = 0; i < part.size(); ++i) result[i].pose = found[i];
      return result;
    });
  }

  std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                          const Grid& grid) override {
    return in_batches_that_fit(
        sources, [&](Stream& stream, std::span<const Sources> part, std::size_t) {
          const auto sums = stream.zeros<double>(part.size() * grid.bins());
          add_gaussian_sums(stream, upload_sources(stream, part), grid, sums.get());
          return download_sums(stream, sums.get(), part.size(), grid.bins());
        });
  }

  std::vector<Description> describe(std::span<const MeshView> meshes,
                                    std::span<const Grid> grids) override {
    return in_batches_that_fit(meshes, [&](Stream& stream, std::span<const MeshView> part,
                                           std::size_t slab_faces) {
      std::vector<DeviceArray<double>> sums;
      for (const Grid& grid : grids)
        sums.push_back(stream.zeros<double>(part.size() * grid.bins()));
      const auto found = for_each_slab(stream, part, slab_faces, [&](const DeviceSources& slab) {
        for (std::size_t g = 0; g < grids.size(); ++g)
          add_gaussian_sums(stream, slab, grids[g], sums[g].get());
      });
      std::vector<Description> result;
      for (const Pose& pose : found) result.push_back({pose, {}});
      for (std::size_t g = 0; g < grids.size(); ++g) {
        auto of_grid = download_sums(stream, sums[g].get(), part.size(), grids[g].bins());
        for (std::size_t i = 0; i < part.size(); ++i)
          result[i].sums.push_back(std::move(of_grid[i]));
      }
      return result;
    });
  }

  void distances(std::span<const MatchChannel> channels, std::span<float> out) override {
    streams_.run(
        [&](Stream& stream) { stream.download(cuda::distances(stream, channels).get(), out); });
  }

  SearchResult nearest(const Search& search) override {
    return streams_.run([&](Stream& stream) { return cuda::nearest(stream, search); });
  }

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
