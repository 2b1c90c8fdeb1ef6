// The neighbour graph of a stored matrix.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/search/neighbor_graph.h"

namespace shapedex {

/// A square matrix that is read a band of rows at a time.
struct BandedRows {
  std::size_t size;
  std::size_t band_size;
  std::function<std::vector<float>(std::size_t row)> row;  ///< Called from several threads at once.
  std::function<void(std::size_t done)> after_band;
};

/// Models at distance 0 from each other are copies. Throws a DataError, which starts with `source`,
/// for a negative or infinite distance.
std::unique_ptr<NeighborGraph> graph_of(const BandedRows& rows, const std::string& source,
                                        Call& call);

}  // namespace shapedex
