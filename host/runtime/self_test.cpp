#include "host/runtime/self_test.h"

#include <array>
#include <cmath>
#include <numeric>

#include "host/mesh/prepare.h"
#include "kernels/code/agreement.h"
#include "kernels/contexts/model.h"
#include "kernels/cpu/cpu.h"
#include "kernels/fixed_point.h"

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

// One with two poses, and then the paper's three.
std::vector<kernels::Grid> test_grids() {
  using kernels::Axis;
  using kernels::Grid;
  const auto directions = kernels::octahedral_directions(2);
  return {Grid({Axis::direction(kernels::kOutlineX, kernels::octahedral_directions(1),
                                {0.3, 0.3, 0.3})},
               kernels::Origin::kVisible),
          Grid({Axis::scalar(kernels::kR, 8, 0.236, 2.165, 0.142),
                Axis::direction(kernels::kRhatX, directions, {0.281, 0.193, 0.130})}),
          Grid({Axis::scalar(kernels::kD, 8, 0.003, 1.577, 0.121),
                Axis::direction(kernels::kNhatX, directions, {0.157, 0.198, 0.242})}),
          Grid({Axis::scalar(kernels::kR, 8, 0.236, 2.165, 0.127),
                Axis::scalar(kernels::kA, 8, 0, 1, 0.086),
                Axis::scalar(kernels::kSI, 9, 0, 1, 0.045)})};
}

bool distances_agree(const kernels::Grid& grid, const kernels::GaussianSums& sums,
                     kernels::Backend& cpu, kernels::Backend& gpu) {
  const kernels::Symmetry symmetry = kernels::grid_symmetry(grid, kernels::kTransformCount);
  kernels::GaussianSums ramp(sums.size());
  std::iota(ramp.begin(), ramp.end(), 0);
  const auto first = kernels::to_fixed_point(sums);
  const auto second = kernels::to_fixed_point(ramp);
  const std::array models{first.data(), second.data()};
  // A channel without transforms has a kernel of its own.
  const auto identity = kernels::Symmetry::identity(symmetry.bins, symmetry.poses);
  const std::array channels{kernels::MatchChannel{&symmetry, 1, models, models},
                            kernels::MatchChannel{&identity, 1, models, models}};
  std::array<float, 4> on_cpu{};
  std::array<float, 4> on_gpu{};
  cpu.distances(channels, on_cpu);
  gpu.distances(channels, on_gpu);
  const std::array limits{1e9F, 1e9F};
  const kernels::Search search{channels, channels, 2, limits};
  return on_cpu == on_gpu && cpu.nearest(search).hits == gpu.nearest(search).hits;
}

bool contexts_agree(const kernels::MeshView& mesh, kernels::Backend& cpu, kernels::Backend& gpu) {
  namespace contexts = kernels::contexts;
  const auto first = contexts::describe(mesh, {12, 1, true}).samples;
  const auto second = contexts::describe(mesh, {16, 2, true}).samples;
  const std::array<contexts::Cloud, 2> clouds{first, second};
  const contexts::Pair pair{{0}, {1}, {{0.5F, 0.3F, 0.2F}, {0.4F, 0.3F, 0.3F}, {0.6F, 0.2F, 0.2F}}};
  const contexts::Bins bins = contexts::make_bins(4, 2, 3, 2, 4, contexts::Frame::kCentre);
  return std::ranges::all_of(
      std::array{contexts::Matching::kHard, contexts::Matching::kSoft}, [&](auto matching) {
        const contexts::Matcher matcher{bins, matching, contexts::kFullCost * 3 / 5, 0.25F, 12};
        return cpu.contexts().distances(matcher, {clouds, {&pair, 1}}) ==
               gpu.contexts().distances(matcher, {clouds, {&pair, 1}});
      });
}

bool agrees_with_cpu(kernels::Backend& gpu) {
  const std::vector<kernels::Grid> grids = test_grids();
  const auto cpu = kernels::cpu::make_backend();
  const PreparedMesh mesh = test_mesh();
  const std::array views{mesh.view()};
  const auto expected = cpu->describe(views, grids).front().sums;
  const auto found = gpu.describe(views, grids).front().sums;
  for (std::size_t g = 0; g < grids.size(); ++g) {
    if (!(kernels::density_l1(expected[g], found[g]) < density_tolerance(grids[g]))) return false;
  }
  return distances_agree(grids[0], expected[0], *cpu, gpu) && contexts_agree(views[0], *cpu, gpu) &&
         kernels::code::backends_agree(views[0], *cpu, gpu);
}

}  // namespace

std::string fault_of(const kernels::cuda::Device& device) {
  try {
    return agrees_with_cpu(*kernels::cuda::make_backend({device})) ? "" : "it failed its self-test";
  } catch (const kernels::DeviceFailure& failure) {
    return failure.what();
  }
}

}  // namespace shapedex
