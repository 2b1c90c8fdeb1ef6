#include "host/runtime/large_meshes.h"

#include <atomic>
#include <iterator>

namespace shapedex {
namespace {

using kernels::Backend;
using kernels::Grid;
using kernels::MeshView;

class GpuOrCpu final : public Backend {
 public:
  GpuOrCpu(Backend& gpu, Backend& cpu, std::function<void(std::string_view)> note)
      : gpu_(&gpu), cpu_(&cpu), note_(std::move(note)) {}

  [[nodiscard]] std::string name() const override { return gpu_->name(); }
  [[nodiscard]] kernels::BatchHints batch_hints() const override { return gpu_->batch_hints(); }

  std::vector<kernels::Surface> surfaces(std::span<const MeshView> meshes) override {
    return where_they_fit(meshes, [](Backend& on, auto some) { return on.surfaces(some); });
  }

  std::vector<kernels::VisibleSources> visible_sources(std::span<const MeshView> meshes) override {
    return where_they_fit(meshes, [](Backend& on, auto some) { return on.visible_sources(some); });
  }

  std::vector<kernels::GaussianSums> gaussian_sums(std::span<const kernels::Sources> sources,
                                                   const Grid& grid) override {
    return where_they_fit(sources,
                          [&](Backend& on, auto some) { return on.gaussian_sums(some, grid); });
  }

  std::vector<kernels::Description> describe(std::span<const MeshView> meshes,
                                             std::span<const Grid> grids) override {
    return where_they_fit(meshes, [&](Backend& on, auto some) { return on.describe(some, grids); });
  }

  // Callers of these halve their tiles until they fit.
  void distances(std::span<const kernels::MatchChannel> channels, std::span<float> out) override {
    gpu_->distances(channels, out);
  }
  kernels::SearchResult nearest(const kernels::Search& search) override {
    return gpu_->nearest(search);
  }
  kernels::contexts::Backend& contexts() override { return gpu_->contexts(); }
  kernels::code::Backend& codes() override { return gpu_->codes(); }

 private:
  // The others of a batch stay on the GPU, so that their results do not depend on the batch.
  template <class Item, class Work,
            class Results = std::invoke_result_t<Work, Backend&, std::span<const Item>>>
  Results where_they_fit(std::span<const Item> items, const Work& work) {
    try {
      return work(*gpu_, items);
    } catch (const kernels::OutOfDeviceMemory&) {
      if (items.empty()) throw;
    }
    if (items.size() == 1) {
      if (!has_noted_.exchange(true)) note_("a mesh that does not fit on the GPU goes to the CPU");
      return work(*cpu_, items);
    }
    Results results = where_they_fit(items.first(items.size() / 2), work);
    Results rest = where_they_fit(items.subspan(items.size() / 2), work);
    std::move(rest.begin(), rest.end(), std::back_inserter(results));
    return results;
  }

  Backend* gpu_;
  Backend* cpu_;
  std::function<void(std::string_view)> note_;
  std::atomic<bool> has_noted_ = false;
};

}  // namespace

std::unique_ptr<Backend> with_cpu_for_large_meshes(Backend& gpu, Backend& cpu,
                                                   std::function<void(std::string_view)> note) {
  return std::make_unique<GpuOrCpu>(gpu, cpu, std::move(note));
}

}  // namespace shapedex
