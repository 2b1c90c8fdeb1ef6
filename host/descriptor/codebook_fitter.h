#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "host/runtime/call.h"
#include "kernels/contexts/model.h"
#include "shapedex/recipe.h"

namespace shapedex {

/// Fits the codebook of a recipe's shapemes, if it has any. It keeps the same bounded share of a
/// collection whatever the order of its meshes, and counts copies once.
class CodebookFitter {
 public:
  /// Throws a UsageError if the call's memory would not do for `fit`.
  CodebookFitter(const Recipe& recipe, const Call& call);

  /// May be called from several threads at once.
  void add(std::span<const kernels::MeshView> meshes);
  /// After at least one mesh.
  void fit(Recipe& recipe, kernels::contexts::Backend& backend) const;

 private:
  std::optional<ShapeContexts> settings_;  // Only if there is something to fit.
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<kernels::contexts::Sample>> clouds_;  // By hash.
};

}  // namespace shapedex
