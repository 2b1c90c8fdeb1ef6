// What `index --views` keeps of a model: enough to find it from a scan, and to fit the scan roughly
// without reading its file. Points are in the coordinates of the model's PreparedMesh.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "host/mesh/prepare.h"
#include "host/scans/view.h"
#include "host/scans/visibility.h"
#include "host/segments/segment.h"

namespace shapedex::scans {

/// After the single views come 14 all-round ones that each lack an underside, then the whole
/// outside, and the whole surface.
inline constexpr std::size_t kViews = kSingleViews + 16;
inline constexpr std::size_t kSamples = 4096;

/// Indexes store these two as they are laid out here, each as a field.
struct ViewSet {
  double unit;  ///< Of the coordinates, in the file's.
  std::array<View, kViews> views;
};

struct SampleSet {
  struct Packed {
    std::array<std::int16_t, 3> place;
    std::array<std::int8_t, 4> normal;  ///< The last is 0.
  };

  float area;
  std::array<Packed, kSamples> samples;  ///< By area, hidden surfaces included.

  [[nodiscard]] std::vector<Sample> unpacked() const;
};

struct ModelViews {
  ViewSet views;
  SampleSet samples;
};

ModelViews model_views_of(const PreparedMesh& mesh, kernels::Backend& backend);

/// A ViewSet, and then a SampleSet.
std::array<Field, 2> view_fields();
void append_fields(const ModelViews& model, Record& record);

}  // namespace shapedex::scans
