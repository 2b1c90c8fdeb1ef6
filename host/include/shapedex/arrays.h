// Descriptors and distances as arrays in memory.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shapedex/search.h"

namespace shapedex {

/// The last axis runs fastest.
template <class Value>
struct Array {
  std::vector<std::size_t> shape;
  std::unique_ptr<Value[]> values;
};

/// What `Index::export_to` writes. The first axis of each array is the model.
struct Descriptors {
  /// In the recipe's order: models x bins, or models x 2 x bins for a channel with two poses.
  std::vector<Array<float>> channels;
  Array<float> keys;    ///< Invariant under rotation; compare them by Euclidean distance.
  Array<double> poses;  ///< 4 x 4 matrices from each mesh's coordinates to its normalised pose.
};

struct DistanceMatrix {
  Array<float> distances;
  std::vector<std::string> rows, columns;  ///< Models' names.
};

// Each throws a UsageError if its result is larger than the machine's memory.

/// The values that an index with this recipe would hold.
Descriptors describe(std::span<const Mesh> meshes, const Recipe& recipe = Recipe::standard(),
                     const Options& options = {});
Descriptors descriptors(const Index& index, const Options& options = {});

/// What `write_matrix` writes.
DistanceMatrix distance_matrix(const Index& index, const MatrixRequest& request = {},
                               const Options& options = {});

}  // namespace shapedex
