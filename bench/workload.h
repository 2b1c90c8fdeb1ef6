// Generated inputs for the benchmarks, and for the peers to read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/descriptor/encoder.h"
#include "host/descriptor/histogram.h"

namespace shapedex::bench {

const Encoder& paper();
/// Its first.
inline const Histogram& paper_channel() {
  return dynamic_cast<const Histogram&>(paper().channel(0));
}

/// Of every class, with sizes spread a hundredfold around the mean.
std::vector<PreparedMesh> varied_meshes(std::size_t count, double mean_triangles);

/// The first `count` sources of one smooth mesh.
kernels::Sources sources(std::size_t count);

/// The paper's R channel of some models, both ways, as [model][bin].
struct Descriptors {
  explicit Descriptors(std::size_t count);

  std::vector<float> densities;
  std::vector<std::uint16_t> stored;
  std::vector<const std::uint16_t*> list;
};

/// Writes each problem and our answer to it as .npy files; of the matrix, the first 1,000 rows.
void write_for_peers(const std::filesystem::path& folder,
                     std::span<const std::size_t> source_counts, const Descriptors& descriptors);

}  // namespace shapedex::bench
