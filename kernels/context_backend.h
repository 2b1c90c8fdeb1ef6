// 3D shape contexts (Körtgen et al. 2003), as the host reaches them on any back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace shapedex::kernels::contexts {

inline constexpr unsigned kMaxSamples = 512;
inline constexpr unsigned kMaxShells = 16;
inline constexpr unsigned kMaxBands = 16;
inline constexpr unsigned kMaxSectors = 32;
inline constexpr unsigned kMaxBins = 2048;

/// A point about its model's centre. It reaches 8 mean radii.
struct Sample {
  static constexpr float kStep = 1.0F / 4096;  ///< In mean radii.

  std::int16_t at[3];
};

/// A model's samples: at least 2, and at most `kMaxSamples`.
using Cloud = std::span<const Sample>;

/// The axes of each sample's histogram.
enum class Frame : std::uint8_t {
  kModel,   ///< Those of the cloud.
  kCentre,  ///< Facing the centre (section 3.1.2).
  /// Those of the cloud, flipped and ordered so that the sample has x >= y >= z >= 0. No
  /// relabelling of the cloud's axes then changes the histogram.
  kFolded
};

/// Shells, times bands of latitude about the frame's first axis, times sectors of longitude, of
/// which the first is centred on the second axis. Bins are numbered in that order.
struct Bins {
  unsigned shells, bands, sectors;
  Frame frame;
  float squared_radii[kMaxShells - 1];    ///< Between shells. The last one has no end.
  float band_cosines[kMaxBands - 1];      ///< Between bands, each times its absolute value.
  float sector_cosines[kMaxSectors / 2];  ///< The same, between sectors over half a turn.

  [[nodiscard]] unsigned count() const { return shells * bands * sectors; }
  bool operator==(const Bins&) const = default;
};

/// Equation 1, repaired: shell i of s ends at `reach` (a^i - 1) / (a^s - 1). Each shell is thus
/// a = `log_base` times as thick as the last, and a = 1 makes them equal.
Bins make_bins(unsigned shells, double log_base, double reach, unsigned bands, unsigned sectors,
               Frame frame);

/// Equation 2, as [sample][bin].
using Histograms = std::vector<std::uint16_t>;

/// A cloud with its axes relabelled: coordinate i becomes `sign[i] * at[axis[i]]`.
struct Side {
  std::uint32_t cloud;
  std::uint8_t axis[3] = {0, 1, 2};
  std::int8_t sign[3] = {1, 1, 1};

  /// Tells relabellings apart.
  [[nodiscard]] unsigned turn() const {
    unsigned code = 0;
    for (int i = 0; i < 3; ++i) code = 6 * code + 2 * axis[i] + (sign[i] < 0 ? 1 : 0);
    return code;
  }
};

/// Of equations 4 to 6. Each triple sums to 1.
struct Weights {
  float alpha[3], beta[3], gamma[3];
};

struct Pair {
  Side rows, columns;
  Weights weights;
};

struct Pairs {
  std::span<const Cloud> clouds;
  std::span<const Pair> pairs;
};

/// Costs are whole numbers up to this, which stands for 1. Their sums are then exact.
inline constexpr std::int32_t kFullCost = 1 << 15;

struct CostMatrix {
  unsigned rows, columns;
  std::vector<std::uint16_t> costs;  ///< [row][column]

  bool operator==(const CostMatrix&) const = default;
};

struct Assignment {
  static constexpr std::int32_t kDummy = -1;

  std::vector<std::int32_t> columns;  ///< For each row.
  /// Over the samples of the smaller side. One that got a dummy counts at the outlier cost.
  std::int32_t total;

  bool operator==(const Assignment&) const = default;
};

enum class Matching : std::uint8_t { kHard, kSoft, kRepresentative };

/// How a cost matrix becomes a distance from 0 to 1.
struct Matcher {
  Bins bins;
  Matching matching;
  std::int32_t outlier_cost;  ///< Of a dummy node, in hard assignment.
  float softness;             ///< Scales the threshold of equation 8.
  unsigned representatives;   ///< The rows that count, in representative matching.

  [[nodiscard]] unsigned rows_used(unsigned rows) const {
    return matching == Matching::kRepresentative && representatives < rows ? representatives : rows;
  }
};

/// What a matching adds up over the rows, or the assigned pairs, and over the columns.
struct Totals {
  std::int32_t rows, columns;
};

/// Equations 7 and 10. Soft matching is the mean of both directions.
float distance_of(const Matcher& matcher, Totals totals, unsigned rows, unsigned columns);

/// Calls may come from several threads at once. The CPU and CUDA give the same bits.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::vector<Histograms> histograms(const Bins& bins, std::span<const Cloud> clouds) = 0;

  /// Equation 6 for every two samples.
  virtual std::vector<CostMatrix> cost_matrices(const Bins& bins, const Pairs& pairs) = 0;

  /// The cheapest one-to-one matchings, with a dummy for any pair dearer than `outlier_cost` and
  /// for the samples that the larger side has over. Sides are from 1 to `kMaxSamples`.
  virtual std::vector<Assignment> assign(std::span<const CostMatrix> matrices,
                                         std::int32_t outlier_cost) = 0;

  /// All the steps, without handing anything back in between.
  virtual std::vector<float> distances(const Matcher& matcher, const Pairs& pairs) = 0;
};

/// Reads an assignment off a solution of the problem that dummies have made square.
Assignment without_dummies(const CostMatrix& matrix, std::span<const std::int32_t> column_of_row,
                           std::int32_t outlier_cost);

}  // namespace shapedex::kernels::contexts
