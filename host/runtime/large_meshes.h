#pragma once

#include <iterator>

#include "host/runtime/call.h"

namespace shapedex {

/// A GPU's back end that leaves to the CPU each mesh that does not fit on the card by itself.
class GpuOrCpu final : public kernels::Backend {
 public:
  GpuOrCpu(kernels::Backend& gpu, Call& call) : gpu_(&gpu), call_(&call) {}

  [[nodiscard]] std::string name() const override { return gpu_->name(); }
  [[nodiscard]] kernels::BatchHints batch_hints() const override { return gpu_->batch_hints(); }

  std::vector<kernels::Surface> surfaces(std::span<const kernels::MeshView> meshes) override {
    return where_they_fit(meshes,
                          [](kernels::Backend& on, auto some) { return on.surfaces(some); });
  }

  std::vector<kernels::VisibleSources> visible_sources(
      std::span<const kernels::MeshView> meshes) override {
    return where_they_fit(meshes,
                          [](kernels::Backend& on, auto some) { return on.visible_sources(some); });
  }

  std::vector<kernels::GaussianSums> gaussian_sums(std::span<const kernels::Sources> sources,
                                                   const kernels::Grid& grid) override {
    return where_they_fit(
        sources, [&](kernels::Backend& on, auto some) { return on.gaussian_sums(some, grid); });
  }

  std::vector<kernels::Description> describe(std::span<const kernels::MeshView> meshes,
                                             std::span<const kernels::Grid> grids) override {
    return where_they_fit(
        meshes, [&](kernels::Backend& on, auto some) { return on.describe(some, grids); });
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
            class Results = std::invoke_result_t<Work, kernels::Backend&, std::span<const Item>>>
  Results where_they_fit(std::span<const Item> items, const Work& work) {
    try {
      return work(*gpu_, items);
    } catch (const kernels::OutOfDeviceMemory&) {
      if (items.empty()) throw;
    }
    if (items.size() == 1) {
      if (!has_noted_.exchange(true))
        call_->note("a mesh that does not fit on the GPU goes to the CPU");
      return work(call_->cpu(), items);
    }
    Results results = where_they_fit(items.first(items.size() / 2), work);
    Results rest = where_they_fit(items.subspan(items.size() / 2), work);
    std::move(rest.begin(), rest.end(), std::back_inserter(results));
    return results;
  }

  kernels::Backend* gpu_;
  Call* call_;
  std::atomic<bool> has_noted_ = false;
};

}  // namespace shapedex
