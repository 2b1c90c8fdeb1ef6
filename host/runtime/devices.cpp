#include "host/runtime/devices.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numeric>

#include "host/descriptor/context_settings.h"
#include "host/descriptor/encoder.h"
#include "host/runtime/call.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cuda/cuda.h"
#include "kernels/fixed_point.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// An uneven sheet with three distinct axes.
PreparedMesh test_mesh() {
  constexpr std::uint32_t kSide = 9;
  RawMesh raw;
  for (std::uint32_t i = 0; i < kSide * kSide; ++i) {
    const std::uint32_t row = i / kSide;
    const std::uint32_t column = i % kSide;
    raw.vertices.push_back(
        {1.7 * row, 1.0 * column, std::sin(0.9 * row) + std::cos(0.6 * column + 0.3 * row)});
    if (row > 0 && column > 0) raw.add_polygon(std::array{i - kSide - 1, i - kSide, i, i - 1});
  }
  return prepare(std::move(raw));
}

// Reaches the kernels of both surfaces, with two poses in its first channel.
Recipe test_recipe() {
  Recipe recipe = Recipe::preset("paper");
  const Axis outline{.feature = Feature::kO, .level = 1, .range = {}, .bandwidth = {0.3, 0.3, 0.3}};
  recipe.channels.insert(recipe.channels.begin(), {"O", 1, {outline}, SurfaceKind::kVisible});
  return recipe;
}

bool contexts_agree(const kernels::MeshView& mesh, kernels::Backend& cpu, kernels::Backend& gpu) {
  namespace contexts = kernels::contexts;
  const auto first = contexts::describe(mesh, {12, 1, true}).samples;
  const auto second = contexts::describe(mesh, {16, 2, true}).samples;
  const std::array<contexts::Cloud, 2> clouds{first, second};
  const contexts::Pair pair{{0}, {1}, {{0.5F, 0.3F, 0.2F}, {0.4F, 0.3F, 0.3F}, {0.6F, 0.2F, 0.2F}}};
  ShapeContexts settings;
  settings.sectors = {2, 4};
  settings.frame = ContextFrame::kCentre;
  return std::ranges::all_of(std::array{Matching::kHard, Matching::kSoft}, [&](Matching matching) {
    settings.matching = matching;
    return cpu.contexts().distances(matcher_of(settings), {clouds, {&pair, 1}}) ==
           gpu.contexts().distances(matcher_of(settings), {clouds, {&pair, 1}});
  });
}

bool agrees_with_cpu(kernels::Backend& gpu) {
  const Encoder encoder(test_recipe());
  const auto cpu = kernels::cpu::make_backend();
  const PreparedMesh mesh = test_mesh();
  const std::array views{mesh.view()};
  const auto expected = cpu->describe(views, encoder.grids()).front().sums;
  const auto found = gpu.describe(views, encoder.grids()).front().sums;
  for (std::size_t channel = 0; channel < expected.size(); ++channel) {
    if (!(kernels::density_l1(expected[channel], found[channel]) < encoder.tolerance(channel)))
      return false;
  }

  const auto first = encoder.stored(0, expected[0]);
  kernels::GaussianSums ramp(first.size());
  std::iota(ramp.begin(), ramp.end(), 0);
  const auto second = encoder.stored(0, ramp);
  const std::array models{first.data(), second.data()};
  const std::array channels{kernels::MatchChannel{&encoder.symmetry(0), 1, models, models}};
  std::array<float, 4> on_cpu{};
  std::array<float, 4> on_gpu{};
  cpu->distances(channels, on_cpu);
  gpu.distances(channels, on_gpu);
  const std::array limits{1e9F, 1e9F};
  const kernels::Search search{channels, channels, 2, limits};
  return on_cpu == on_gpu && cpu->nearest(search).hits == gpu.nearest(search).hits &&
         contexts_agree(views[0], *cpu, gpu);
}

// Why a GPU cannot be used, or nothing.
std::string fault_of(const kernels::cuda::Device& device) {
  try {
    return agrees_with_cpu(*kernels::cuda::make_backend({device})) ? "" : "it failed its self-test";
  } catch (const kernels::DeviceFailure& failure) {
    return failure.what();
  }
}

}  // namespace

bool has_gpu() {
  try {
    return !kernels::cuda::devices().empty();
  } catch (const kernels::DeviceFailure&) {
    return false;
  }
}

std::unique_ptr<kernels::Backend> tested_cuda_backend(
    const std::function<void(std::string_view)>& note, std::optional<unsigned> only) {
  try {
    std::vector<kernels::cuda::Device> offered = kernels::cuda::devices();
    if (only && !offered.empty()) offered = {offered[*only % offered.size()]};
    std::vector<kernels::cuda::Device> sound;
    std::string faults;
    for (const auto& device : offered) {
      const std::string fault = fault_of(device);
      if (fault.empty()) sound.push_back(device);
      if (!fault.empty())
        faults += fmt::format("{}GPU {} ({}): {}", faults.empty() ? "" : "; ", device.number,
                              device.name, fault);
    }
    if (sound.empty()) throw kernels::DeviceFailure(faults);
    if (!faults.empty()) note("not using " + faults);
    return kernels::cuda::make_backend(sound);
  } catch (const kernels::DeviceFailure& failure) {
    throw DeviceError(fmt::format("cannot use CUDA: {}", failure.what()));
  }
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> list{{"cpu", kernels::cpu::make_backend()->name(), true,
                                fmt::format("{} threads", Call({}).threads())}};
  try {
    for (const auto& device : kernels::cuda::devices()) {
      const std::string fault = fault_of(device);
      list.push_back({"cuda", device.name, fault.empty(),
                      fault.empty()
                          ? fmt::format("{} GiB, self-test passed", device.memory_bytes >> 30)
                          : fault});
    }
  } catch (const kernels::DeviceFailure& error) {
    list.push_back({"cuda", "", false, error.what()});
  }
  return list;
}

}  // namespace shapedex
