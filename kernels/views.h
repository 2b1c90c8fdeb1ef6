// The visible surface: sixteen orthographic depth images, each from the front and from the back.
// Their pixels are the sources, so a descriptor depends on a shape and not on its triangles.
//
// Views come in fours, which flipping the signs of two axes exchanges, and flipping all three
// exchanges front and back. The signs of the principal axes therefore only permute a descriptor.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "kernels/portable.h"
#include "kernels/sources.h"
#include "kernels/visible_frames.h"

namespace shapedex::kernels {

/// One AVX-512 vector. Retrieval gains nothing from more views or pixels.
inline constexpr int kViews = 16;
inline constexpr int kViewSide = 64;

/// Each layer keeps the greatest value drawn, so the order of the triangles does not matter.
enum Layer : int {
  kFront,  ///< The height of the highest surface.
  kBack,   ///< Minus the height of the lowest.
  kProbe,  ///< Minus the distance from the row's probe height to the nearest surface, seen or not.
  kLayers
};

/// Added to every value, which is in pixels, so that 0 is a distant background.
inline constexpr float kDepthBias = 1024;

/// Images are [view][row][layer][column].
inline constexpr int kRowFloats = kLayers * kViewSide;
inline constexpr int kViewFloats = kViewSide * kRowFloats;
inline constexpr int kImageFloats = kViews * kViewFloats;

/// [component of the x, y and z axes][view]
struct ViewAxes {
  float values[9][kViews];
};

/// In the axes of the principal frame.
const ViewAxes& view_axes();

struct Camera {
  ViewAxes pixels;  ///< From the mesh's axes and unit.
  float centre[3];
  float probe_reach;  ///< The greatest probe height.
  float least_width;  ///< In the mesh's unit. A thinner triangle is a line that rounding has bent.
};

Camera camera_for(const MeshView& mesh, const VisibleFrames& frames);

/// Where a value lies in the images.
struct Place {
  int view, row, layer, column;

  SHAPEDEX_FORMULA static Place of(int at) {
    const auto n = static_cast<unsigned>(at);  // Divides faster.
    return {static_cast<int>(n / kViewFloats), static_cast<int>(n % kViewFloats / kRowFloats),
            static_cast<int>(n % kRowFloats / kViewSide), static_cast<int>(n % kViewSide)};
  }

  /// Ordered dither, from 0 to 63: the pixels below any level are evenly spread. The back has the
  /// front's pattern, upside down. Probes, and the border, which lacks neighbours, get 64.
  [[nodiscard]] SHAPEDEX_FORMULA int dither_level() const {
    constexpr int kLast = kViewSide - 1;
    if (layer == kProbe || column == 0 || row == 0 || column == kLast || row == kLast) return 64;
    const int y = row ^ (layer * kLast);
    const int x = column ^ row;
    return (x & 1) << 5 | (y & 1) << 4 | (x & 2) << 2 | (y & 2) << 1 | (x & 4) >> 1 | (y & 4) >> 2;
  }
};

/// About how many pixels are taken. Twice as many retrieve no better.
inline constexpr float kSampleBudget = 3072;

/// How the images are sampled.
struct Sampling {
  float level;         ///< Pixels below it are taken, the last level in part.
  float inverse_size;  ///< Of the square root of the mean silhouette's area, which bending keeps.

  /// From the number of pixels that have a front or a back.
  SHAPEDEX_FORMULA static Sampling of_coverage(int pixels) {
    const float covered = std::fmax(static_cast<float>(pixels), 1.0F);
    return {std::fmin(64.0F, 64 * kSampleBudget / (2 * covered)), std::sqrt(kViews / covered)};
  }

  [[nodiscard]] SHAPEDEX_FORMULA bool takes(const Place& place, double value) const {
    return value > 0 && static_cast<float>(place.dither_level()) < level;
  }
};

/// No more are taken than are covered, nor than the level's share of all pixels, which falls as the
/// coverage rises. The two bounds meet below this.
inline constexpr std::size_t kMostSamples = 31 * std::size_t{1024};
inline constexpr std::size_t kSidePixels = std::size_t{2} * kViews * kViewSide * kViewSide;
static_assert(kMostSamples * (kMostSamples - kSidePixels / 64) >=
              kSidePixels * static_cast<int>(kSampleBudget));

/// Takes samples from the principal frame, in pixels, to one of the two poses.
struct Stretch {
  float centre[3];
  float positions[9];
  float normals[9];
  float inverse_radius;  ///< Before stretching.
  float inverse_weight;
};

/// From the samples' weighted moments. A pose is centred on them and stretched most of the way to
/// equal variances, so that a low table and a high one differ less than a table and a bench.
std::array<Stretch, kVisiblePoses> stretches(const Moments& moments, const VisibleFrames& frames);

}  // namespace shapedex::kernels
