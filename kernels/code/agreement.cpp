#include "kernels/code/agreement.h"

#include <algorithm>
#include <cmath>

#include "kernels/code/random.h"

namespace shapedex::kernels::code {

bool backends_agree(const MeshView& mesh, kernels::Backend& first, kernels::Backend& second) {
  const Grid normals({Axis::direction(kNhatX, octahedral_directions(2), {0.2, 0.2, 0.2})});
  const Grid grid = with_random_projection(normals, {{1, 1, 1, 1, 1, 1, 1, 1}, 0, 1}, 1);
  const auto code_by = [&](kernels::Backend& backend) {
    return backend.describe({&mesh, 1}, {&grid, 1})[0].codes[0];
  };

  // They fill every step of the tensor cores' kernel, and every lane of a warp.
  constexpr std::size_t kCount = 32;
  const RandomCodes codes({{8, 16, 8, 16, 8, 16, 8, 16}, 64}, kCount, 1);
  const auto answers_by = [&](kernels::Backend& backend) {
    const auto prepared = backend.codes().prepare(codes.metric(), codes.models());
    std::vector<float> matrix(kCount * kCount);
    prepared->distances(codes.models(), prepared->all(), matrix.data(), kCount);
    return std::pair(matrix, prepared->nearest(codes.models(), prepared->all(), 3,
                                               std::vector(kCount, INFINITY)));
  };

  const auto is_near = [](int a, int b) { return std::abs(a - b) <= 1; };
  return std::ranges::equal(code_by(first), code_by(second), is_near) &&
         answers_by(first) == answers_by(second);
}

}  // namespace shapedex::kernels::code
