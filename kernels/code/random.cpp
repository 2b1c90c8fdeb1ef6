#include "kernels/code/random.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "kernels/math/code.h"

namespace shapedex::kernels::code {
namespace {

std::vector<float> random_values(std::size_t count, std::mt19937_64& random) {
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = uniform(random);
  return values;
}

void fill_to_length(std::span<std::int8_t> bytes, float length, std::mt19937_64& random) {
  for (std::size_t i = 0; i < bytes.size(); i += sizeof(std::uint64_t)) {
    const std::uint64_t bits = random();
    std::memcpy(&bytes[i], &bits, std::min(sizeof bits, bytes.size() - i));
  }
  const float squares = std::inner_product(bytes.begin(), bytes.end(), bytes.begin(), 0);
  const float factor = math::code_factor(squares, length, length * 1.01F);
  // Rounds towards 0, which cannot add to the length. A factor below 1 leaves no -128.
  for (std::int8_t& byte : bytes) byte = static_cast<std::int8_t>(byte * factor);
}

}  // namespace

RandomCodes::RandomCodes(const Sizes& sizes, std::size_t count, std::uint32_t seed)
    : sizes_(sizes), bytes_(count * sizes.record_bytes()) {
  std::mt19937_64 random(seed);
  const std::size_t pose_values = 3 * sizes.all_triples();
  for (std::size_t model = 0; model < count; ++model) {
    const std::span<std::int8_t> bytes = record(model);
    for (std::size_t pose = 0; pose < sizes.poses; ++pose) {
      fill_to_length(bytes.subspan(pose * pose_values, pose_values), kMaxTurningLength, random);
    }
    fill_to_length(bytes.subspan(sizes.turning_values(), sizes.invariants), 100, random);
    records_.push_back(bytes.data());
  }
}

Metric RandomCodes::metric() const {
  return {sizes_, std::vector(sizes_.values(), true), kTransformCount, 1.0F / 283};
}

Grid with_random_projection(Grid grid, const Sizes& sizes, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  Basis basis{sizes, random_values(grid.bins(), random),
              random_values((sizes.all_triples() + sizes.invariants) * grid.bins(), random), 120};
  for (float& value : basis.mean) value = std::abs(value) / std::sqrt(grid.bins());
  grid.set_projection(
      std::make_shared<Projection>(grid_symmetry(grid, kTransformCount), std::move(basis)));
  return grid;
}

}  // namespace shapedex::kernels::code
