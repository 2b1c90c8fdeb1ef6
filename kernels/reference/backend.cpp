#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "kernels/math/distance.h"
#include "kernels/reference/codes.h"
#include "kernels/reference/contexts.h"
#include "kernels/reference/gauss_problem.h"
#include "kernels/reference/ifgt.h"
#include "kernels/reference/reference.h"

namespace shapedex::kernels::reference {
namespace {

class ReferenceBackend final : public Backend {
 public:
  using Summation = std::function<GaussianSums(const GaussProblem&)>;

  ReferenceBackend(std::string name, Summation sum)
      : name_(std::move(name)), sum_(std::move(sum)) {}

  [[nodiscard]] std::string name() const override { return name_; }

  std::vector<Surface> surfaces(std::span<const MeshView> meshes) override {
    std::vector<Surface> result(meshes.size());
    std::transform(meshes.begin(), meshes.end(), result.begin(), surface);
    return result;
  }

  std::vector<VisibleSources> visible_sources(std::span<const MeshView> meshes) override {
    std::vector<VisibleSources> result;
    for (const MeshView& mesh : meshes)
      result.push_back(reference::visible_sources(mesh, pose_of(mesh)));
    return result;
  }

  std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                          const Grid& grid) override {
    std::vector<GaussianSums> result;
    for (const Sources& one : sources) result.push_back(sum_(gauss_problem(one, grid)));
    return result;
  }

  std::vector<Description> describe(std::span<const MeshView> meshes,
                                    std::span<const Grid> grids) override {
    std::vector<Description> result;
    for (const MeshView& mesh : meshes) {
      const auto [pose, sources] = surface(mesh);
      const VisibleSources visible = any_from(Origin::kVisible, grids)
                                         ? reference::visible_sources(mesh, pose)
                                         : VisibleSources();
      result.push_back({pose, {}});
      for (const Grid& grid : grids) {
        GaussianSums& sums = result.back().sums.emplace_back();
        for (std::size_t i = 0; i < grid.poses(); ++i) {
          const GaussianSums of_pose =
              sum_(gauss_problem(grid.origin() == Origin::kVisible ? visible[i] : sources, grid));
          sums.insert(sums.end(), of_pose.begin(), of_pose.end());
        }
        result.back().codes.push_back(
            grid.projection() != nullptr ? code_of(grid, std::exchange(sums, {})) : Code());
      }
    }
    return result;
  }

  void distances(std::span<const MatchChannel> channels, std::span<float> out) override {
    const std::size_t columns = channels.front().columns.size();
    tbb::parallel_for(std::size_t{0}, out.size(), [&](std::size_t pair) {
      out[pair] = 0;
      for (const MatchChannel& channel : channels) {
        const double l1 = invariant_l1(*channel.symmetry, channel.rows[pair / columns],
                                       channel.columns[pair % columns]);
        out[pair] = math::add_channel(out[pair], channel.unit, static_cast<std::int32_t>(l1));
      }
    });
  }

  SearchResult nearest(const Search& search) override {
    const std::size_t columns = search.channels.front().columns.size();
    std::vector<float> matrix(search.limits.size() * columns);
    distances(search.channels, matrix);
    SearchResult result{{}, matrix.size()};
    for (std::size_t row = 0; row < search.limits.size(); ++row) {
      std::vector<Hit>& hits = result.hits.emplace_back();
      for (std::uint32_t column = 0; column < columns; ++column) {
        const float distance = matrix[row * columns + column];
        if (distance <= search.limits[row]) hits.push_back({distance, column});
      }
      keep_nearest(hits, search.k);
    }
    return result;
  }

  contexts::Backend& contexts() override { return *contexts_; }
  code::Backend& codes() override { return *codes_; }

 private:
  std::string name_;
  Summation sum_;
  std::unique_ptr<contexts::Backend> contexts_ = make_context_backend();
  std::unique_ptr<code::Backend> codes_ = make_code_backend();
};

}  // namespace

std::unique_ptr<Backend> direct_backend() {
  return std::make_unique<ReferenceBackend>("direct sum", direct_sum);
}

std::unique_ptr<Backend> ifgt_backend(double epsilon) {
  return std::make_unique<ReferenceBackend>(
      "IFGT", [epsilon](const GaussProblem& problem) { return ifgt(problem, epsilon).sums; });
}

template <class T>
double invariant_l1(const Symmetry& symmetry, const T* a, const T* b) {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t pose = 0; pose < symmetry.poses;
       ++pose, a += symmetry.bins, b += symmetry.bins) {
    for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform) {
      const auto moved = symmetry.permutation(transform);
      double l1 = 0;
      for (std::size_t bin = 0; bin < symmetry.bins; ++bin) l1 += std::abs(a[bin] - b[moved[bin]]);
      least = std::min(least, l1);
    }
  }
  return least;
}

template double invariant_l1(const Symmetry&, const std::uint16_t*, const std::uint16_t*);
template double invariant_l1(const Symmetry&, const double*, const double*);

}  // namespace shapedex::kernels::reference
