// The one interface through which the host reaches the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/grid.h"
#include "kernels/mesh_view.h"
#include "kernels/pose.h"
#include "kernels/sources.h"
#include "kernels/symmetry.h"

namespace shapedex::kernels {

/// The paper's equation 1 at every bin of a grid, without its constant C.
using GaussianSums = std::vector<double>;

struct Surface {
  Pose pose;
  Sources sources;
};

struct Description {
  Pose pose;
  std::vector<GaussianSums> sums;  ///< One to a grid.
};

/// Fixed-point descriptors of one channel, one pointer to a model.
using DescriptorList = std::span<const std::uint16_t* const>;

/// One channel of a comparison of two lists of models.
struct MatchChannel {
  const Symmetry* symmetry;
  float unit;  ///< What one fixed-point step adds to the distance.
  DescriptorList rows;
  DescriptorList columns;

  /// True when rows and columns are one list, so that half of the matrix is enough.
  [[nodiscard]] bool is_symmetric() const {
    return rows.data() == columns.data() && rows.size() == columns.size();
  }
};

class DeviceFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Calls may come from several threads at once. A mesh's results are the same to the last bit
/// whatever else is in its batch and however many threads there are.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;

  /// The pose and the sources of each mesh.
  virtual std::vector<Surface> surfaces(std::span<const MeshView> meshes) = 0;

  virtual std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                                  const Grid& grid) = 0;

  /// Both steps above, without handing the sources back in between.
  virtual std::vector<Description> describe(std::span<const MeshView> meshes,
                                            std::span<const Grid> grids) = 0;

  /// Fills `out[row][column]` with the paper's equation 3, summed over at least one channel, each
  /// minimised over its own transforms. Every back end gives the same bits.
  virtual void distances(std::span<const MatchChannel> channels, std::span<float> out) = 0;
};

}  // namespace shapedex::kernels
