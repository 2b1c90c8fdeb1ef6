// The neighbour graph of a stored matrix.
#pragma once

#include <cstddef>
#include <functional>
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

/// Models at distance 0 from each other are copies.
class MatrixGraph {
 public:
  /// Throws a DataError, which starts with `source`, for a negative or infinite distance.
  MatrixGraph(const BandedRows& rows, const std::string& source, Call& call);
  MatrixGraph(const MatrixGraph&) = delete;
  MatrixGraph& operator=(const MatrixGraph&) = delete;

  [[nodiscard]] const NeighborGraph& graph() const { return graph_; }

 private:
  void find(std::span<const std::uint32_t> shapes, std::size_t k, const HitSink& sink,
            Call& call) const;

  const BandedRows* rows_;
  NeighborGraph graph_;
};

}  // namespace shapedex
