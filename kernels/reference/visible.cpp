// The visible surface, a pixel at a time.
#include "kernels/math/scalar.h"
#include "kernels/reference/reference.h"

namespace shapedex::kernels::reference {
namespace {

using Sample = std::array<double, kColumnCount>;

VisibleFrames visible_frames(const MeshView& mesh, const Pose& pose) {
  const auto sum = [&](auto sums, const Pose& in, const auto& add) {
    const auto frame = math::frame_of<double>(in);
    for (const Face face : mesh.faces)
      add(frame, math::triangle_at<double>(mesh.vertices.data(), face), sums.data());
    return sums;
  };
  VisibleFrames frames(mesh, pose, sum(AxisSums{}, pose, math::add_axis_sums<double>));
  if (frames.axial_pose())
    frames.break_tie(sum(Harmonics{}, *frames.axial_pose(), math::add_harmonics<double>));
  return frames;
}

std::vector<Sample> samples_of(const std::vector<double>& images, const Camera& camera) {
  int covered = 0;
  for (int i = 0; i < kImageFloats; ++i) {
    if (i % kRowFloats < kViewSide && std::max(images[i], images[i + kViewSide]) > 0) ++covered;
  }
  const Sampling sampling = Sampling::of_coverage(covered);
  std::vector<Sample> samples;
  for (int i = 0; i < kImageFloats; ++i) {
    const Place place = Place::of(i);
    if (!sampling.takes(place, images[i])) continue;
    double taps[math::kTapCount];
    math::read_taps(images.data(), place, taps, 1);
    sample_columns(math::matrix_of<double>(&view_axes().values[0][place.view], kViews), sampling,
                   camera.probe_reach, taps, samples.emplace_back().data());
  }
  return samples;
}

}  // namespace

std::vector<double> depth_images(const MeshView& mesh, const Camera& camera) {
  std::vector<double> images(kImageFloats);
  for (const Face face : mesh.faces) {
    for (int view = 0; view < kViews; ++view) {
      draw_triangle(
          camera, view, math::triangle_at<double>(mesh.vertices.data(), face),
          [&](int row, int column, const math::Pixel<double>& pixel) {
            for (int layer = 0; layer < kLayers; ++layer) {
              double& kept =
                  images[view * kViewFloats + row * kRowFloats + layer * kViewSide + column];
              kept = std::max(kept, pixel.layers[layer]);
            }
          });
    }
  }
  return images;
}

VisibleSources visible_sources(const MeshView& mesh, const Pose& pose) {
  const VisibleFrames frames = visible_frames(mesh, pose);
  const Camera camera = camera_for(mesh, frames);
  const std::vector<Sample> samples = samples_of(depth_images(mesh, camera), camera);
  Moments moments{};
  for (const Sample& sample : samples)
    add_sample_moments(math::vector_in(sample.data(), kPX), sample[kWeight], moments.data());

  VisibleSources result;
  const auto poses = stretches(moments, frames);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    for (Sample sample : samples) {
      math::stretch_columns(poses[i], sample.data());
      for (int c = 0; c < kColumnCount; ++c)
        result[i].columns[c].push_back(static_cast<float>(sample[c]));
    }
  }
  return result;
}

}  // namespace shapedex::kernels::reference
