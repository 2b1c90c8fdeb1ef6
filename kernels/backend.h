// The one interface through which the host reaches the kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/context_backend.h"
#include "kernels/grid.h"
#include "kernels/mesh_view.h"
#include "kernels/pose.h"
#include "kernels/sources.h"
#include "kernels/symmetry.h"

namespace shapedex::kernels {

namespace code {
class Backend;
}

/// The paper's equation 1 at every bin of a grid, without its constant C. In a Description, pose by
/// pose.
using GaussianSums = std::vector<double>;

/// A density in a few bytes: see code/code.h.
using Code = std::vector<std::int8_t>;

struct Surface {
  Pose pose;
  Sources sources;
};

struct Description {
  Pose pose;
  /// One of each to a grid. The sums are empty if it has a projection, and the code if it has none.
  std::vector<GaussianSums> sums;
  std::vector<Code> codes = {};
};

/// Fixed-point descriptors of one channel, one pointer to a model.
using DescriptorList = std::span<const std::uint16_t* const>;

class DeviceCopies;

/// A list that will be met again, and where a GPU may keep it.
struct KeptList {
  DescriptorList whole;
  DeviceCopies* copies = nullptr;
};

/// One channel of a comparison of two lists of models.
struct MatchChannel {
  const Symmetry* symmetry;
  float unit;  ///< What one fixed-point step adds to the distance.
  DescriptorList rows;
  DescriptorList columns;
  KeptList kept{};  ///< If it has copies, the columns are a part of it, and the rows may be.

  /// True when rows and columns are one list, so that half of the matrix is enough.
  [[nodiscard]] bool is_symmetric() const {
    return rows.data() == columns.data() && rows.size() == columns.size();
  }
};

/// A search for each row's nearest columns.
struct Search {
  std::span<const MatchChannel> channels;
  /// Channel by channel, something cheap that is never farther: see bound.h.
  std::span<const MatchChannel> bounds;
  std::size_t k;                  ///< At least 1.
  std::span<const float> limits;  ///< For each row, the greatest distance worth reporting.
};

/// Ordered by distance, then by column.
struct Hit {
  float distance;
  std::uint32_t column;

  friend bool operator==(const Hit&, const Hit&) = default;
  friend bool operator<(const Hit& a, const Hit& b) {
    return a.distance < b.distance || (a.distance == b.distance && a.column < b.column);
  }
};

/// Sorts, and keeps the first `k`.
inline void keep_nearest(std::vector<Hit>& hits, std::size_t k) {
  if (hits.size() > k) {
    std::nth_element(hits.begin(), hits.begin() + static_cast<std::ptrdiff_t>(k), hits.end());
    hits.resize(k);
  }
  std::sort(hits.begin(), hits.end());
}

struct SearchResult {
  std::vector<std::vector<Hit>> hits;  ///< For each row, nearest first.
  std::uint64_t refined = 0;           ///< Pairs that their bound did not rule out.
};

/// How to keep a back end busy.
struct BatchHints {
  std::size_t batch_faces = 0;  ///< To gather before calling `describe`.
  std::size_t batches = 1;      ///< Calls of `describe` to have under way, if it gathers faces.
  std::size_t calls = 1;        ///< Of `distances` or `nearest` to have under way at once.
  std::size_t search_rows = 512;
  std::uint64_t kept_bytes = 0;  ///< Of descriptors, that may stay on the device between calls.
  /// What `nearest` spends on a pair that its bound leaves, over what `distances` does on any.
  double refining_cost = 1.5;
};

class DeviceFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The one failure that asking for less may cure.
class OutOfDeviceMemory : public DeviceFailure {
  using DeviceFailure::DeviceFailure;
};

/// Calls may come from several threads at once. A mesh's results are the same to the last bit
/// whatever else is in its batch and however many threads there are.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual BatchHints batch_hints() const { return {}; }

  /// The pose and the triangles' sources of each mesh.
  virtual std::vector<Surface> surfaces(std::span<const MeshView> meshes) = 0;

  virtual std::vector<VisibleSources> visible_sources(std::span<const MeshView> meshes) = 0;

  virtual std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                                  const Grid& grid) = 0;

  /// The steps above that the grids need, without handing the sources back in between.
  virtual std::vector<Description> describe(std::span<const MeshView> meshes,
                                            std::span<const Grid> grids) = 0;

  /// Fills `out[row][column]` with the paper's equation 3, summed over at least one channel, each
  /// minimised over its own poses and transforms. Every back end gives the same bits.
  virtual void distances(std::span<const MatchChannel> channels, std::span<float> out) = 0;

  /// Exactly what sorting each row of `distances` would give, for fewer than 2^31 pairs.
  virtual SearchResult nearest(const Search& search) = 0;

  /// Shape contexts on the same device.
  virtual contexts::Backend& contexts() = 0;

  /// Compact codes on the same device.
  virtual code::Backend& codes() = 0;
};

}  // namespace shapedex::kernels
