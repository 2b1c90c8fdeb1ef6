#include <algorithm>
#include <condition_variable>
#include <deque>
#include <iterator>
#include <mutex>

#include "kernels/cuda/cuda.h"
#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Lends each caller a stream of its own, so that one batch's copies overlap another's kernels.
class StreamPool {
 public:
  explicit StreamPool(int devices) {
    constexpr int kStreamsPerDevice = 3;  // One uploading, one computing, one downloading.
    for (int i = 0; i < devices * kStreamsPerDevice; ++i)
      idle_.push_back(&streams_.emplace_back(i % devices));
  }

  template <class Work>
  auto run(const Work& work) {
    const auto give_back = [this](Stream* stream) {
      const std::lock_guard lock(mutex_);
      idle_.push_back(stream);
      returned_.notify_one();
    };
    const std::unique_ptr<Stream, decltype(give_back)> stream(take(), give_back);
    stream->make_current();
    return work(*stream);
  }

 private:
  Stream* take() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !idle_.empty(); });
    Stream* stream = idle_.front();
    idle_.pop_front();
    return stream;
  }

  std::deque<Stream> streams_;
  std::deque<Stream*> idle_;
  std::mutex mutex_;
  std::condition_variable returned_;
};

Sources download_sources(Stream& stream, const std::vector<SourceRun>& runs) {
  Sources result;
  for (const auto& [values, stride, size] : runs) {
    for (int c = 0; c < kColumnCount && size > 0; ++c) {
      std::vector<float>& column = result.columns[c];
      column.resize(column.size() + size);
      stream.download(values + c * stride, std::span(column).last(size));
    }
  }
  return result;
}

DeviceSources upload_sources(Stream& stream, std::span<const Sources> batch) {
  std::vector<std::span<const float>> columns;
  for (const Sources& one : batch)
    columns.insert(columns.end(), one.columns.begin(), one.columns.end());
  DeviceSources result;
  const float* values = result.storage.emplace_back(stream.upload(columns)).get();
  for (const Sources& one : batch) {
    result.runs.push_back({{values, one.size(), one.size()}});
    values += kColumnCount * one.size();
  }
  return result;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() : devices_(devices()), streams_(static_cast<int>(devices_.size())) {}

  [[nodiscard]] std::string name() const override {
    const std::string count = devices_.size() > 1 ? std::to_string(devices_.size()) + " x " : "";
    return "CUDA (" + count + devices_.front().name + ")";
  }

  std::vector<Surface> surfaces(std::span<const MeshView> meshes) override {
    return in_batches_that_fit(meshes, [](Stream& stream, std::span<const MeshView> part) {
      const MeshBatch batch(stream, part);
      const std::vector<Pose> found = poses(stream, batch);
      const DeviceSources on_device = sources(stream, batch, found);
      std::vector<Surface> result;
      for (std::size_t i = 0; i < part.size(); ++i) {
        result.push_back({found[i], download_sources(stream, on_device.runs[i])});
      }
      return result;
    });
  }

  std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                          const Grid& grid) override {
    return in_batches_that_fit(sources, [&](Stream& stream, std::span<const Sources> part) {
      return cuda::gaussian_sums(stream, upload_sources(stream, part), grid);
    });
  }

  std::vector<Description> describe(std::span<const MeshView> meshes,
                                    std::span<const Grid> grids) override {
    return in_batches_that_fit(meshes, [&](Stream& stream, std::span<const MeshView> part) {
      const MeshBatch batch(stream, part);
      const std::vector<Pose> found = poses(stream, batch);
      const DeviceSources on_device = sources(stream, batch, found);
      std::vector<Description> result(part.size());
      for (std::size_t i = 0; i < part.size(); ++i) result[i].pose = found[i];
      for (const Grid& grid : grids) {
        std::vector<GaussianSums> sums = cuda::gaussian_sums(stream, on_device, grid);
        for (std::size_t i = 0; i < part.size(); ++i) result[i].sums.push_back(std::move(sums[i]));
      }
      return result;
    });
  }

  void distances(std::span<const MatchChannel> channels, std::span<float> out) override {
    streams_.run([&](Stream& stream) { cuda::distances(stream, channels, out); });
  }

 private:
  // Halves the batch after each allocation failure, down to one item.
  template <class Item, class Work>
  std::invoke_result_t<Work, Stream&, std::span<const Item>> in_batches_that_fit(
      std::span<const Item> items, const Work& work) {
    std::invoke_result_t<Work, Stream&, std::span<const Item>> results;
    for (std::size_t size = items.size(); !items.empty();) {
      size = std::min(size, items.size());
      try {
        auto part = streams_.run([&](Stream& stream) { return work(stream, items.first(size)); });
        std::move(part.begin(), part.end(), std::back_inserter(results));
        items = items.subspan(size);
      } catch (const OutOfDeviceMemory&) {
        if (size == 1) throw;
        size /= 2;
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
    found.push_back({properties.name, properties.totalGlobalMem});
  }
  return found;
}

std::unique_ptr<Backend> make_backend() { return std::make_unique<CudaBackend>(); }

}  // namespace shapedex::kernels::cuda
