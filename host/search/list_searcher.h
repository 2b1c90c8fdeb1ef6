// Top-k and radius search in any list of models: what a Searcher and a Classifier keep.
#pragma once

#include <array>

#include "host/search/reranker.h"
#include "shapedex/searcher.h"

namespace shapedex {

/// On the device that the call has chosen.
HeldModels describe_meshes(const Encoder& encoder, std::span<const Mesh> meshes, Call& call);

/// Throws a UsageError if it is out of its limits.
void check_nearest(const Nearest& nearest);

/// It takes no notice of a filter or of folding. Several calls may use it at once.
class ListSearcher {
 public:
  explicit ListSearcher(Columns columns) : columns_(std::move(columns)) {}

  [[nodiscard]] const Columns& columns() const { return columns_; }

  /// With `skip_self`, row i leaves out column i.
  void search(ModelList rows, const Nearest& nearest, const NeighborSink& sink, Call& call,
              bool skip_self = false) const;
  void search(std::span<const Mesh> meshes, const Nearest& nearest, const NeighborSink& sink,
              Call& call) const;
  /// See Reranker.
  void find_discounted(ModelList rows, Range some, bool approximate,
                       const Reranker::PairTest& is_wanted, const HitSink& sink, Call& call) const;
  void prepare(bool approximate, Call& call) const;
  void choose_device(std::size_t rows, Call& call) const;

 private:
  const Reranker& reranker(bool approximate, Call& call) const;

  Columns columns_;
  Lazy<Finder> finder_;
  std::array<Lazy<Reranker>, 2> rerankers_;  // Exact, then approximate.
};

}  // namespace shapedex
