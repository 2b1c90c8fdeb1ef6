#include "host/scans/visibility.h"

#include <algorithm>
#include <numbers>

#include "kernels/math/scalar.h"

namespace shapedex::scans {
namespace {

constexpr int kDepthSide = 96;
// Scanners lose a surface that is turned more than about 80 degrees away.
constexpr float kLeastFacing = 0.17F;

// The highest and the lowest surface at the centre of each pixel, which has whole coordinates.
class DepthImage {
 public:
  void clear() {
    std::ranges::fill(front_, -HUGE_VALF);
    std::ranges::fill(back_, HUGE_VALF);
  }

  void draw(const Vector3f& a, const Vector3f& b, const Vector3f& c) {
    const Vector3f low = a.cwiseMin(b).cwiseMin(c);
    const Vector3f high = a.cwiseMax(b).cwiseMax(c);
    const int end_row = next_pixel(high.y());
    int row = next_pixel(low.y());
    if (row == end_row || next_pixel(low.x()) == next_pixel(high.x())) return;
    const kernels::math::Scan<float> scan(
        {{a.x(), a.y(), a.z()}, {b.x(), b.y(), b.z()}, {c.x(), c.y(), c.z()}});
    for (; row < end_row; ++row) {
      const kernels::math::Span<float> span = scan.at(static_cast<float>(row));
      float* const front = &front_[row * kDepthSide];
      float* const back = &back_[row * kDepthSide];
      for (int column = next_pixel(span.left), end = next_pixel(span.right); column < end;
           ++column) {
        const float height = span.left_height + (column - span.left) * span.slope;
        front[column] = std::max(front[column], height);
        back[column] = std::min(back[column], height);
      }
    }
  }

  // 1 if a point is seen from the front, plus 2 if from the back. Its plane is followed to the
  // pixel's centre, so that the far side of a thin plate stays hidden.
  [[nodiscard]] std::uint64_t sides_seeing(const Vector3f& point, const Vector3f& normal,
                                           float slack) const {
    const int column = std::min(next_pixel(point.x() - 0.5F), kDepthSide - 1);
    const int row = std::min(next_pixel(point.y() - 0.5F), kDepthSide - 1);
    const float height =
        point.z() -
        (normal.x() * (column - point.x()) + normal.y() * (row - point.y())) / normal.z();
    const int at = row * kDepthSide + column;
    return (height >= front_[at] - slack ? 1 : 0) | (height <= back_[at] + slack ? 2 : 0);
  }

 private:
  static int next_pixel(float place) {
    return static_cast<int>(std::min(std::max(0.0F, place + 1), float{kDepthSide}));
  }

  std::vector<float> front_ = std::vector<float>(std::size_t{kDepthSide} * kDepthSide);
  std::vector<float> back_ = front_;
};

}  // namespace

Vector3f view_direction(std::size_t view) {
  constexpr int kOnSpiral = kSingleViews / 2 - 3;
  const float sign = view % 2 == 0 ? 1 : -1;
  const int axis = static_cast<int>(view / 2);
  if (axis >= kOnSpiral) return sign * Vector3f::Unit(axis - kOnSpiral);
  const float z = (axis + 0.5F) / (kOnSpiral + 1);
  const float angle = 0.4F + axis * 2 * std::numbers::pi_v<float> / std::numbers::phi_v<float>;
  const float across = std::sqrt(1 - z * z);
  return sign * Vector3f(across * std::cos(angle), across * std::sin(angle), z);
}

std::vector<std::uint64_t> visibility_of(const kernels::MeshView& mesh,
                                         std::span<const Sample> samples) {
  std::vector<std::uint64_t> seen(samples.size());
  std::vector<Vector3f> corners(mesh.vertices.size());
  DepthImage image;
  for (std::size_t view = 0; view < kSingleViews; view += 2) {
    const Vector3f direction = view_direction(view);
    Matrix3f axes;
    axes << direction.unitOrthogonal().transpose(),
        direction.cross(direction.unitOrthogonal()).transpose(), direction.transpose();
    Eigen::AlignedBox3f box;
    for (const Sample& sample : samples) box.extend(axes * sample.place);
    const float size = box.sizes().maxCoeff() + 1e-6F;
    Vector3f scales = (kDepthSide - 1) / box.sizes().array().max(size / 8);
    scales.z() = 1;
    const Matrix3f to_pixels = scales.asDiagonal() * axes;
    const Matrix3f normals_to_pixels = scales.cwiseInverse().asDiagonal() * axes;
    const Vector3f corner = scales.cwiseProduct(box.min());

    for (std::size_t i = 0; i < corners.size(); ++i)
      corners[i] = to_pixels * place_of(mesh.vertices[i]) - corner;
    image.clear();
    for (const auto [a, b, c] : mesh.faces) image.draw(corners[a], corners[b], corners[c]);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Vector3f normal = normals_to_pixels * samples[i].normal;
      if (std::abs(normal.z()) < kLeastFacing) continue;
      // A concave surface rises above its tangent plane by a fraction of a pixel.
      const float slack = 0.25F * size / kDepthSide;
      seen[i] |= image.sides_seeing(to_pixels * samples[i].place - corner, normal, slack) << view;
    }
  }
  return seen;
}

}  // namespace shapedex::scans
