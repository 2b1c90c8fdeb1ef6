// Two lists of models and a metric, sent to workers. Descriptors stay where they are: a worker maps
// the same segment files.
#pragma once

#include <vector>

#include "host/io/packet.h"
#include "host/segments/model_list.h"
#include "shapedex/search.h"

namespace shapedex {

/// Every row with every column. It owns nothing.
struct ModelPairs {
  const Encoder& encoder;
  const Metric& metric;
  ModelList rows, columns;
};

/// Whether a worker could map them.
bool is_on_disk(const ModelList& models);

/// Re-ranking is left to the sender, and a shortlist keeps its size whatever rows a worker takes.
void ship(const ModelPairs& pairs, Packer& packer);

class ShippedModels {
 public:
  /// Throws a FileError if a segment is out of sight, or is no longer the one that was sent.
  explicit ShippedModels(Unpacker& unpacker);

  [[nodiscard]] ModelPairs tile(Range rows, Range columns) const;

 private:
  struct List {
    std::vector<Segment> segments;
    std::vector<Slot> slots;
  };

  List receive(Unpacker& unpacker) const;

  Encoder encoder_;
  Metric metric_;
  List columns_;
  std::optional<List> rows_;  // None if they are the columns.
};

}  // namespace shapedex
