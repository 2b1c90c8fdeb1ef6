#include <algorithm>
#include <utility>

#include "kernels/cpu/chunks.h"
#include "kernels/cpu/code_kernels.h"
#include "kernels/cpu/codes.h"
#include "kernels/cpu/contexts.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/distances.h"
#include "kernels/cpu/nearest.h"
#include "kernels/cpu/parallel_map.h"
#include "kernels/cpu/simd.h"
#include "kernels/cpu/visible.h"

namespace shapedex::kernels::cpu {
namespace {

void append(const SourceColumns& part, Sources& to) {
  for (int c = 0; c < kColumnCount && part.columns[c] != nullptr; ++c)
    to.columns[c].insert(to.columns[c].end(), part.columns[c], part.columns[c] + part.size);
}

class CpuBackend final : public Backend, public CheckedSearch {
 public:
  explicit CpuBackend(InstructionSet set)
      : simd_(simd_kernels(set)),
        matchers_(match_kernels(set)),
        code_kernels_(code_kernels(set)),
        contexts_(make_context_backend(set)),
        codes_(make_code_backend(set)) {}

  [[nodiscard]] std::string name() const override {
    return std::string("CPU (") + simd_.name + ")";
  }

  std::vector<Surface> surfaces(std::span<const MeshView> meshes) override {
    return parallel_map(meshes, [&](const MeshView& mesh) {
      Surface surface{pose_of(mesh), {}};
      const std::vector<float> shape = shape_indices(mesh, surface.pose);
      for (std::size_t first = 0; first < mesh.faces.size(); first += kChunkFaces) {
        const auto faces =
            mesh.faces.subspan(first, std::min(kChunkFaces, mesh.faces.size() - first));
        append(simd_.sources(mesh, faces, surface.pose, shape.data()), surface.sources);
      }
      return surface;
    });
  }

  std::vector<VisibleSources> visible_sources(std::span<const MeshView> meshes) override {
    return parallel_map(meshes, [&](const MeshView& mesh) {
      VisibleSources sources;
      visit_visible(simd_, mesh, pose_of(mesh), [&](std::size_t pose, const SourceColumns& found) {
        append(found, sources[pose]);
      });
      return sources;
    });
  }

  std::vector<GaussianSums> gaussian_sums(std::span<const Sources> sources,
                                          const Grid& grid) override {
    return parallel_map(sources, [&](const Sources& all) {
      const auto of_chunk = [&](std::size_t first, std::size_t count) {
        SourceColumns chunk{{}, count};
        for (int c = 0; c < kColumnCount && !all.columns[c].empty(); ++c)
          chunk.columns[c] = all.columns[c].data() + first;
        return simd_.gaussian_sums(chunk, grid);
      };
      return reduce_chunks(all.size(), of_chunk, accumulate<GaussianSums>);
    });
  }

  std::vector<Description> describe(std::span<const MeshView> meshes,
                                    std::span<const Grid> grids) override {
    return parallel_map(meshes, [&](const MeshView& mesh) {
      Description result{pose_of(mesh), std::vector<GaussianSums>(grids.size())};
      if (any_from(Origin::kTriangles, grids))
        result.sums = triangle_sums(mesh, result.pose, grids);
      if (any_from(Origin::kVisible, grids)) add_visible_sums(mesh, grids, result);
      for (std::size_t g = 0; g < grids.size(); ++g) {
        const code::Projection* projection = grids[g].projection();
        result.codes.push_back(projection != nullptr
                                   ? code_of(*projection, std::exchange(result.sums[g], {}))
                                   : Code());
      }
      return result;
    });
  }

  void distances(std::span<const MatchChannel> channels, std::span<float> out) override {
    cpu::distances(matchers_, channels, Precision::kExact, out);
  }

  SearchResult nearest(const Search& search) override { return checked_nearest(search, {}); }

  SearchResult checked_nearest(const Search& search, const ColumnChecks& checks) override {
    return cpu::nearest(matchers_, search, checks);
  }

  contexts::Backend& contexts() override { return *contexts_; }
  code::Backend& codes() override { return *codes_; }

 private:
  [[nodiscard]] Pose pose_of(const MeshView& mesh) const {
    const Pose principal = principal_pose(sum_faces(simd_.moments, mesh));
    return signed_pose(principal, sum_faces(simd_.extents, mesh, principal));
  }

  [[nodiscard]] std::vector<float> shape_indices(const MeshView& mesh, const Pose& pose) const {
    std::vector<float> values(mesh.vertices.size());
    simd_.shape_indices(mesh, pose, values.data());
    return values;
  }

  // Empty for the grids of another origin.
  [[nodiscard]] std::vector<GaussianSums> triangle_sums(const MeshView& mesh, const Pose& pose,
                                                        std::span<const Grid> grids) const {
    const std::vector<float> shape = shape_indices(mesh, pose);
    const auto of_chunk = [&](std::size_t first, std::size_t count) {
      const SourceColumns chunk =
          simd_.sources(mesh, mesh.faces.subspan(first, count), pose, shape.data());
      std::vector<GaussianSums> sums(grids.size());
      for (std::size_t g = 0; g < grids.size(); ++g) {
        if (grids[g].origin() == Origin::kTriangles) sums[g] = simd_.gaussian_sums(chunk, grids[g]);
      }
      return sums;
    };
    const auto join = [](std::vector<GaussianSums>& left, const std::vector<GaussianSums>& right) {
      for (std::size_t i = 0; i < left.size(); ++i) accumulate(left[i], right[i]);
    };
    return reduce_chunks(mesh.faces.size(), of_chunk, join);
  }

  void add_visible_sums(const MeshView& mesh, std::span<const Grid> grids, Description& to) const {
    visit_visible(simd_, mesh, to.pose, [&](std::size_t pose, const SourceColumns& sources) {
      for (std::size_t g = 0; g < grids.size(); ++g) {
        if (grids[g].origin() != Origin::kVisible || pose >= grids[g].poses()) continue;
        const GaussianSums sums = simd_.gaussian_sums(sources, grids[g]);
        to.sums[g].insert(to.sums[g].end(), sums.begin(), sums.end());
      }
    });
  }

  [[nodiscard]] Code code_of(const code::Projection& projection, const GaussianSums& sums) const {
    Code bytes(projection.basis().sizes.values());
    for (std::size_t pose = 0; pose < projection.poses(); ++pose) {
      code_kernels_.project(projection, &sums[pose * projection.bins()],
                            &bytes[pose * projection.pose_values()]);
    }
    return bytes;
  }

  SimdKernels simd_;
  MatchKernels matchers_;
  CodeKernels code_kernels_;
  std::unique_ptr<contexts::Backend> contexts_;
  std::unique_ptr<code::Backend> codes_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(InstructionSet set) {
  return std::make_unique<CpuBackend>(set);
}

}  // namespace shapedex::kernels::cpu
