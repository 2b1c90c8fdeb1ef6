#include "host/eval/matrix_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/runtime/workers.h"

namespace shapedex {
namespace {

// For each model, the first of its copies.
std::vector<std::uint64_t> identities_of(const BandedRows& rows, const std::string& source,
                                         Call& call) {
  std::vector<std::uint64_t> firsts(rows.size);
  for (const Range band : pieces({0, rows.size}, rows.band_size)) {
    share_out(band.size(), call.threads(), [&](std::size_t i) {
      std::vector<float> row = rows.row(band.begin + i);
      row[band.begin + i] = 0;
      for (const float distance : row) {
        if (distance >= 0 && std::isfinite(distance)) continue;
        throw DataError(fmt::format("{}: re-ranking needs finite distances of 0 or more, not {}",
                                    source, distance));
      }
      firsts[band.begin + i] = std::find(row.begin(), row.end(), 0.0F) - row.begin();
    });
    rows.after_band(band.end);
  }
  for (std::uint64_t& first : firsts) first = firsts[first];
  return firsts;
}

void find_lists(const BandedRows& rows, const Groups& all, std::span<const std::uint32_t> shapes,
                std::size_t k, const HitSink& sink, Call& call) {
  for (const Range band : pieces({0, shapes.size()}, rows.band_size)) {
    std::vector<std::vector<kernels::Hit>> lists(band.size());
    share_out(band.size(), call.threads(), [&](std::size_t i) {
      const std::uint32_t model = all.members(shapes[band.begin + i])[0];
      std::vector<float> row = rows.row(model);
      row[model] = 0;
      std::vector<kernels::Hit> hits(all.size());
      for (std::uint32_t shape = 0; shape < hits.size(); ++shape)
        hits[shape] = {row[all.members(shape)[0]], shape};
      lists[i].resize(std::min(k, hits.size()));
      std::partial_sort_copy(hits.begin(), hits.end(), lists[i].begin(), lists[i].end());
    });
    for (std::size_t i = 0; i < band.size(); ++i) sink(band.begin + i, lists[i]);
    rows.after_band(band.end);
  }
}

}  // namespace

std::unique_ptr<NeighborGraph> graph_of(const BandedRows& rows, const std::string& source,
                                        Call& call) {
  const std::vector<std::uint64_t> identities = identities_of(rows, source, call);
  return std::make_unique<NeighborGraph>(
      identities, std::bind_front(find_lists, rows, Groups(identities)), call.engine());
}

}  // namespace shapedex
