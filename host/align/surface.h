#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "host/align/allowance.h"
#include "host/align/face_tree.h"
#include "host/align/frame.h"

namespace shapedex::align {

/// A mesh made ready for alignment and for exact distances. Every point and length here is in the
/// coordinates of the mesh's file. It is immutable, keeps its own copy of the mesh, and numbers the
/// faces in an order of its own, in which neighbours in number are mostly neighbours in space.
class Surface {
 public:
  static constexpr std::size_t kSamples = 512;

  struct Nearest {
    Vector point;
    double distance;
    std::uint32_t face;
  };

  /// A point of the surface, and how far the true surface may lie from it.
  struct Sample {
    Vector point;
    double allowance;
  };

  explicit Surface(const PreparedMesh& mesh);

  [[nodiscard]] std::size_t vertex_count() const { return tree_.mesh().vertices.size(); }
  [[nodiscard]] std::size_t face_count() const { return tree_.mesh().faces.size(); }
  [[nodiscard]] double area() const { return area_; }
  [[nodiscard]] Vector vertex(std::size_t number) const;
  [[nodiscard]] std::array<Vector, 3> corners(std::uint32_t face) const;

  /// The surface's nearest point. A `hint` near the answer, such as the face that was found for a
  /// point close by, saves time. The search settles for any point within `enough`, which is much
  /// quicker when only the largest of many distances matters. `reach` is as for the tree.
  [[nodiscard]] Nearest nearest(const Vector& point, std::uint32_t hint = 0, double enough = 0,
                                double reach = kAnyReach) const;

  /// For many queries in a row: the tree, and what takes its coordinates to the file's.
  [[nodiscard]] const FaceTree& tree() const { return tree_; }
  [[nodiscard]] const Similarity& placement() const { return placement_; }

  /// The principal frame, and its parts.
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Vector& centre() const { return frame_.centre; }
  [[nodiscard]] const Matrix& axes() const { return frame_.axes; }
  [[nodiscard]] double rms_radius() const { return frame_.radius(); }

  /// `kSamples` points by area. The first 2^n of them are evenly spread too.
  [[nodiscard]] std::span<const Vector> samples() const { return samples_; }
  /// The outermost vertices in a few directions.
  [[nodiscard]] std::span<const Vector> extremes() const { return extremes_; }

  [[nodiscard]] const Precision& precision() const { return precision_; }
  /// What is allowed everywhere, whatever else `allowance` finds.
  [[nodiscard]] double least_allowance() const { return placement_.scale * precision_.least(); }

  // The first call of any of the following analyses the mesh's edges.

  [[nodiscard]] const Allowance& allowance() const { return *analysis().allowance; }
  /// The gap that this surface explains at a point of another, whose own allowance is `own`.
  [[nodiscard]] double allowance_for(const Vector& point, double own, const Nearest& nearest) const;
  /// The longest few thousand, longest first, in the tree's coordinates.
  [[nodiscard]] std::span<const Edge> ridges() const { return analysis().ridges; }
  /// `samples` with their allowances.
  [[nodiscard]] std::span<const Sample> area_samples() const { return analysis().samples; }
  /// The extremes, and then corners and the middles of faces in turn, which are dense where the
  /// detail is. Any first few of them are evenly spread.
  [[nodiscard]] std::span<const Sample> detail_samples() const { return analysis().details; }

 private:
  struct EdgeAnalysis {
    std::optional<Allowance> allowance;
    std::vector<Edge> ridges;
    std::vector<Sample> samples, details;
  };

  [[nodiscard]] const EdgeAnalysis& analysis() const;
  void analyse_edges() const;
  [[nodiscard]] Vec3 in_tree(const Vector& point) const;
  void find_samples();
  void find_extremes();

  double area_;
  Frame frame_;
  Precision precision_;
  Similarity placement_;
  FaceTree tree_;
  std::vector<Vector> samples_;
  std::vector<Vector> extremes_;
  std::array<std::uint32_t, 8> extreme_vertices_{};
  mutable std::atomic<bool> is_analysed_ = false;
  mutable std::mutex mutex_;
  mutable EdgeAnalysis analysis_;
};

}  // namespace shapedex::align
