// Scans: finding the model that a point cloud or a partial mesh shows, and laying it on that model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shapedex/diff.h"
#include "shapedex/match.h"
#include "shapedex/searcher.h"

namespace shapedex {

struct ScanRequest {
  /// 0 for the unit that the scan declares, or else the assumed one.
  double scan_metres_per_unit = 0;
  double assumed_metres_per_unit = 0.001;  ///< For a model or a scan that declares no unit.
  bool unknown_scale = false;              ///< As for a scan made from photographs.
  bool remove_table = false;               ///< The plane that the part lies on, if there is one.
  /// How near the model a point must be to count as explained, in millimetres. 0 for four times
  /// the scan's noise, and at least 0.5% of its radius.
  double tolerance = 0;
};

/// Lengths are in millimetres, at the model's size.
struct ScanFit {
  Transform transform;  ///< Takes the scan onto the model. It never mirrors.
  double scale;         ///< Once their units agree: 1 unless the scale is unknown.
  double residual;      ///< The root mean square distance of the explained points from the model.
  double explained;     ///< The share of the scan's area that is within the tolerance.
  double tolerance;
  /// What ranks the fits of one scan. It grows with the points' distances and, a little, with the
  /// area of the model that the scan leaves unseen.
  double cost;
  bool fits;  ///< At least 90% is explained.
};

/// What `diff` asks of `diff_scan` when it is given a point cloud. Throws a UsageError if it may
/// mirror.
ScanRequest scan_request_of(const DiffRequest& request, ScanRequest scan = {});

/// Says how far a fit falls short, and what to check.
std::string misfit_text(const ScanFit& fit, const ScanRequest& request);

/// The best rigid fit of a scan to any part of a model. It runs on the CPU.
ScanFit match_partial(const Mesh& model, const Mesh& scan, const ScanRequest& request = {},
                      const Options& options = {});

/// Where a scan differs from its model by more than noise and meshing explain. What it did not see
/// is no change: `shared` and the regions' areas are of the scan alone.
Diff diff_scan(const Mesh& model, const Mesh& scan, const ScanRequest& request = {},
               const Options& options = {});

struct ScanMatch {
  std::uint32_t model;
  ScanFit fit;
};

/// An index with views, ready for scans. Any number of threads may search at once.
class ScanSearcher {
 public:
  /// Throws a UsageError if the index has no views.
  explicit ScanSearcher(Index index, const Engine& engine = Engine());

  /// The models and parts that fit best, by rising cost and then by name. The radius is a cost.
  /// It reads their files, and passes over, through `Options::skipped`, any that has changed or
  /// gone. Throws a UsageError for `size_within`, since a scan does not show its model's size.
  [[nodiscard]] std::vector<ScanMatch> query(const Mesh& scan, const Nearest& nearest = {},
                                             const ScanRequest& request = {},
                                             const Options& options = {}) const;

 private:
  Index index_;
  Engine engine_;
};

}  // namespace shapedex
