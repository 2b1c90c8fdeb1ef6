#include "bench/workload.h"

#include <fmt/core.h>

#include <cmath>

#include "bench/write_array.h"
#include "kernels/cpu/cpu.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/gauss_problem.h"
#include "tools/shapes/families.h"

namespace shapedex::bench {

const Encoder& paper() {
  static const Encoder encoder(Recipe::preset("paper"));
  return encoder;
}

std::vector<PreparedMesh> varied_meshes(std::size_t count, double mean_triangles) {
  shapes::Random random(1);
  std::vector<PreparedMesh> meshes;
  for (std::size_t i = 0; i < count; ++i) {
    const double triangles = mean_triangles / 2.15 * std::pow(10, random.between(-1, 1));
    meshes.push_back(
        prepare(shapes::families()[i % shapes::families().size()].make(random, triangles)));
  }
  return meshes;
}

kernels::Sources sources(std::size_t count) {
  const PreparedMesh mesh = prepare(shapes::blob(1, count + count / 10));
  kernels::Sources all = kernels::cpu::make_backend()->surfaces(std::array{mesh.view()})[0].sources;
  for (std::vector<float>& column : all.columns) column.resize(count);
  return all;
}

Descriptors::Descriptors(std::size_t count) {
  const std::vector<PreparedMesh> meshes = varied_meshes(count, 600);
  std::vector<kernels::MeshView> views;
  for (const PreparedMesh& mesh : meshes) views.push_back(mesh.view());
  for (const auto& [pose, sums, codes] :
       kernels::cpu::make_backend()->describe(views, paper().grids().first(1))) {
    for (const double density : kernels::normalised(sums[0]))
      densities.push_back(density < 1e-30 ? 0 : static_cast<float>(density));
    for (const std::uint16_t value : kernels::to_fixed_point(sums[0])) stored.push_back(value);
  }
  for (std::size_t i = 0; i < count; ++i) list.push_back(&stored[i * paper().grids()[0].bins()]);
}

void write_for_peers(const fs::path& folder, std::span<const std::size_t> source_counts,
                     const Descriptors& descriptors) {
  const auto cpu = kernels::cpu::make_backend();
  const kernels::Grid& grid = paper().grids()[0];
  for (const std::size_t count : source_counts) {
    const std::array batch{sources(count)};
    const auto [points, weights, targets] = kernels::reference::gauss_problem(batch[0], grid);
    write_array(folder / fmt::format("sources_{}.npy", count), points.coordinates,
                points.dimensions);
    write_array(folder / fmt::format("weights_{}.npy", count), weights, 1);
    write_array(folder / fmt::format("sums_{}.npy", count), cpu->gaussian_sums(batch, grid)[0], 1);
    write_array(folder / "targets.npy", targets.coordinates, targets.dimensions);
  }
  const std::size_t models = descriptors.list.size();
  const auto rows = std::span(descriptors.list).first(1000);
  std::vector<float> matrix(rows.size() * models);
  cpu->distances(std::array{kernels::MatchChannel{&paper_channel().symmetry(),
                                                  paper_channel().unit(), rows, descriptors.list}},
                 matrix);
  write_array(folder / "descriptors.npy", descriptors.densities, grid.bins());
  write_array(folder / "permutations.npy", paper_channel().symmetry().table, grid.bins());
  write_array(folder / "matrix.npy", matrix, models);
}

}  // namespace shapedex::bench
