#pragma once

#include <vector>

#include "host/align/face_tree.h"
#include "host/scans/rough_fit.h"

namespace shapedex::scans {

/// Fits a scan to one model's triangles, in steps of rising cost, so that a search can drop the
/// model after any. The scan must outlive it.
class Fitter {
 public:
  Fitter(const Scan& scan, const PreparedMesh& mesh, const ModelViews& views);

  /// From the few likeliest starts, and from any that are known already.
  void fit_quickly(std::span<const Placed> known);
  /// From many, which tells apart the poses of a nearly symmetric part.
  void fit_thoroughly();
  /// Refines the best pose on thousands of points, and measures it at all of them.
  void finish();

  /// After the first step.
  [[nodiscard]] const ScanFit& fit() const { return fit_; }

 private:
  /// Of each sample from the model, in the scan's radii.
  [[nodiscard]] std::vector<float> distances(const Pose& pose, std::size_t samples) const;
  [[nodiscard]] float loss(float distance) const;
  [[nodiscard]] Placed refined(const Pose& start, std::size_t samples, float reach,
                               int steps) const;
  void try_starts(std::vector<Placed> starts, std::size_t finalists);
  void measure(std::size_t samples);

  const Scan& scan_;
  ViewSet views_;
  align::FaceTree tree_;
  SampleGrid grid_;
  align::Similarity placement_;
  double millimetres_, true_scale_;
  float area_;
  float reach_;  ///< The distance that noise explains.
  Placed best_{{}, HUGE_VALF};
  ScanFit fit_{};
};

/// All of the steps, for one pair.
ScanFit best_fit(const Scan& scan, const PreparedMesh& model, Call& call);

}  // namespace shapedex::scans
