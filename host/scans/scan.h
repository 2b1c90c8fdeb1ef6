#pragma once

#include <optional>
#include <vector>

#include "host/align/similarity.h"
#include "host/mesh/prepare.h"
#include "host/scans/view.h"
#include "shapedex/scan.h"

namespace shapedex {
class Call;
}

namespace shapedex::scans {

/// Takes a Scan's samples to the coordinates of a model's PreparedMesh.
using Pose = align::Similarity;

/// Takes a mesh's coordinates to its file's.
inline align::Similarity placement_of(const PreparedMesh& mesh) {
  return {align::Matrix::Identity(), mesh.unit, align::Vector(mesh.origin.data())};
}

/// A scan, ready to be fitted. Its samples are centred, lie along their principal axes and have a
/// root-mean-square radius of 1, and all its lengths are in that radius.
class Scan {
 public:
  /// A mesh is sampled to a cloud. The source must outlive this. Throws a UsageError if the request
  /// is out of its limits.
  Scan(const PreparedMesh& source, const ScanRequest& request, Call& call);

  [[nodiscard]] const ScanRequest& request() const { return request_; }
  /// Less the table.
  [[nodiscard]] const PreparedMesh& cloud() const { return own_cloud_ ? *own_cloud_ : *source_; }
  /// So many, or all. Any few thousand are a sample by area.
  [[nodiscard]] std::span<const Sample> samples(std::size_t most = SIZE_MAX) const {
    return std::span(samples_).first(std::min(most, samples_.size()));
  }
  /// Of each sample, which make all of them a sample by area.
  [[nodiscard]] std::span<const float> areas() const { return areas_; }
  [[nodiscard]] float area() const { return area_; }
  [[nodiscard]] float noise() const { return noise_; }
  [[nodiscard]] const View& view() const { return view_; }
  /// Takes the samples to the scan's file.
  [[nodiscard]] const align::Similarity& placement() const { return placement_; }

  /// For a model with this declared unit, or 0.
  [[nodiscard]] double millimetres_per_unit(double declared) const;
  /// The scale of a Pose on a model whose coordinates are in `unit` of its file's, if the scan is
  /// at true scale.
  [[nodiscard]] double true_scale(double unit, double declared) const;

 private:
  ScanRequest request_;
  const PreparedMesh* source_;
  std::optional<PreparedMesh> own_cloud_;
  std::vector<Sample> samples_;
  std::vector<float> areas_;
  float area_ = 0, noise_ = 0;
  View view_{};
  align::Similarity placement_;
};

}  // namespace shapedex::scans
