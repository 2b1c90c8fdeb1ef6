// What the searching commands share.
#pragma once

#include <span>
#include <vector>

#include "host/search/comparison.h"

namespace shapedex {

/// Models that are in no index.
class HeldModels {
 public:
  HeldModels(const Encoder& encoder, std::span<const Record> records);

  [[nodiscard]] ModelList models() const { return {{&segment_, 1}, slots_}; }

 private:
  Segment segment_;
  std::vector<Slot> slots_;
};

/// Describes meshes, on the device that suits a search for them among `columns` models.
HeldModels describe_queries(const Encoder& encoder, std::span<const Mesh> meshes,
                            const Metric& metric, std::size_t columns, Call& call);

/// Each row's neighbours among the columns. With `skip_self`, row i leaves out column i.
SearchSummary search_models(const Encoder& encoder, ModelList rows, ModelList columns,
                            const Search& search, bool skip_self, const NeighborSink& sink,
                            Call& call);

}  // namespace shapedex
