#include "host/scans/model_views.h"

#include <algorithm>

#include "host/io/hash.h"
#include "host/io/sequences.h"
#include "kernels/contexts/sampling.h"

namespace shapedex::scans {
namespace {

// Their noise is well below the difference between neighbouring views.
constexpr std::size_t kModelPairs = 1536;
constexpr float kPlaceSteps = 32767;
constexpr float kNormalSteps = 127;

std::vector<Sample> samples_of(const kernels::MeshView& mesh) {
  std::vector<kernels::Face> faces;
  const auto points = kernels::contexts::sample_by_area(mesh, kSamples, 1, &faces);
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const auto corner = [&](std::uint32_t number) -> Eigen::Vector3d {
      return place_of(mesh.vertices[number]).cast<double>();
    };
    const auto [a, b, c] = faces[i];
    const Eigen::Vector3d normal = (corner(b) - corner(a)).cross(corner(c) - corner(a));
    samples.push_back({place_of(points[i]), normal.normalized().cast<float>()});
  }
  return samples;
}

// For each view but the last, the single views that it joins.
std::vector<std::uint64_t> view_masks() {
  std::vector<std::uint64_t> masks;
  for (std::size_t view = 0; view < kSingleViews; ++view) masks.push_back(std::uint64_t{1} << view);
  for (int i = 0; i < 27; ++i) {
    const Vector3f up = Eigen::Vector3i(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1).cast<float>();
    if (up.squaredNorm() != 1 && up.squaredNorm() != 3) continue;
    std::uint64_t& mask = masks.emplace_back();
    for (std::size_t view = 0; view < kSingleViews; ++view) {
      if (view_direction(view).dot(up.normalized()) > 0.2F) mask |= masks[view];
    }
  }
  masks.push_back(UINT64_MAX);
  return masks;
}

}  // namespace

std::vector<Sample> SampleSet::unpacked() const {
  std::vector<Sample> all;
  all.reserve(kSamples);
  for (const auto& [place, normal] : samples) {
    all.push_back({Vector3f(place[0], place[1], place[2]) / kPlaceSteps,
                   Vector3f(normal[0], normal[1], normal[2]) / kNormalSteps});
  }
  return all;
}

ModelViews model_views_of(const PreparedMesh& mesh, kernels::Backend& backend) {
  static const std::vector<std::uint64_t> masks = view_masks();
  const std::vector<Sample> samples = samples_of(mesh.view());
  const std::vector<std::uint64_t> seen = visibility_of(mesh.view(), samples);
  std::vector<std::vector<std::uint32_t>> subsets;
  for (const std::uint64_t mask : masks) {
    std::vector<std::uint32_t>& subset = subsets.emplace_back(kSamples);
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < kSamples; ++i) {
      subset[count] = i;
      count += (seen[i] & mask) != 0 ? 1 : 0;
    }
    subset.resize(count);
  }
  subsets.push_back(first_numbers(kSamples));

  ModelViews model{{mesh.unit, {}},
                   {static_cast<float>(mesh.info.area / mesh.unit / mesh.unit), {}}};
  std::ranges::copy(describe_views(samples, subsets, kModelPairs, backend),
                    model.views.views.begin());
  for (std::size_t i = 0; i < kSamples; ++i) {
    auto& [place, normal] = model.samples.samples[i];
    for (int axis = 0; axis < 3; ++axis) {
      place[axis] = static_cast<std::int16_t>(std::rint(samples[i].place[axis] * kPlaceSteps));
      normal[axis] = static_cast<std::int8_t>(std::rint(samples[i].normal[axis] * kNormalSteps));
    }
  }
  return model;
}

std::array<Field, 2> view_fields() {
  return {{{"views", sizeof(ViewSet)}, {"view samples", sizeof(SampleSet)}}};
}

void append_fields(const ModelViews& model, Record& record) {
  record += bytes_of(std::span(&model.views, 1));
  record += bytes_of(std::span(&model.samples, 1));
}

}  // namespace shapedex::scans
