#include "kernels/symmetry.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "kernels/octahedron.h"

namespace shapedex::kernels {

Symmetry Symmetry::identity(std::size_t bins, std::size_t poses) {
  Symmetry symmetry{bins, std::vector<std::uint16_t>(bins), poses};
  std::iota(symmetry.table.begin(), symmetry.table.end(), 0);
  return symmetry;
}

std::vector<std::uint16_t> Symmetry::padded_table(std::size_t width) const {
  std::vector<std::uint16_t> padded;
  for (std::size_t transform = 0; transform < transforms(); ++transform) {
    const auto moved = permutation(transform);
    padded.insert(padded.end(), moved.begin(), moved.end());
    for (std::size_t bin = bins; bin < width; ++bin) padded.push_back(bin);
  }
  return padded;
}

Symmetry grid_symmetry(const Grid& grid, std::size_t transform_count) {
  const std::size_t bins = grid.bins();
  Symmetry symmetry{bins, std::vector<std::uint16_t>(transform_count * bins), grid.poses()};
  for (auto row = symmetry.table.begin(); row != symmetry.table.end(); row += bins)
    std::iota(row, row + bins, 0);

  bool depends_on_pose = false;
  for (std::size_t number = 0; number < grid.axes().size(); ++number) {
    const Axis& axis = grid.axes()[number];
    if (axis.components == 1) continue;
    depends_on_pose = true;
    const std::size_t stride = grid.stride(number);
    const std::size_t size = axis.targets.size();
    std::map<Direction, std::size_t> position;
    for (const auto& [x, y, z] : axis.targets)
      position.emplace(Direction{x, y, z}, position.size());

    std::vector<std::uint16_t> moves(size * stride);  // Of one run of this axis, modulo 2^16.
    for (std::size_t transform = 0; transform < transform_count; ++transform) {
      for (const auto& [direction, from] : position) {
        const std::size_t image = position.at(transforms()[transform](direction));
        std::fill_n(&moves[from * stride], stride, (image - from) * stride);
      }
      std::uint16_t* moved = &symmetry.table[transform * bins];
      for (std::size_t outer = 0; outer < bins; outer += moves.size()) {
        for (std::size_t i = 0; i < moves.size(); ++i) moved[outer + i] += moves[i];
      }
    }
  }
  if (!depends_on_pose) symmetry.table.resize(bins);
  return symmetry;
}

}  // namespace shapedex::kernels
