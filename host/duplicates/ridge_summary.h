// A summary of a mesh's ridges (bent edges) and creases (sharp ones). Creases show holes and
// pockets far more clearly than area does, and a revision keeps the lengths of most long ridges.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "host/align/frame.h"

namespace shapedex::duplicates {

/// Lengths are in the file's unit.
struct RidgeSummary {
  static constexpr std::size_t kMostLengths = 16;

  RidgeSummary() = default;
  RidgeSummary(const PreparedMesh& mesh, const align::Frame& frame);

  [[nodiscard]] bool has_creases() const { return creases[0] > 0; }
  /// Distinct, and falling.
  [[nodiscard]] std::span<const float> longest() const {
    return std::span(lengths).first(length_count);
  }

  /// Moments of the sharp edges, whatever the pose and size. All are 0 if there are none.
  std::array<float, 7> creases{};
  float crease_error = 0;  ///< How far other facets could move them.
  std::array<float, kMostLengths> lengths{};
  std::uint32_t length_count = 0;
  float length_error = 0;
  float chord_height = 0;  ///< About the greatest.
};

}  // namespace shapedex::duplicates
