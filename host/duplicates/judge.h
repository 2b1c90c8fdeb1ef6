// Decides whether two shapes are copies, from their meshes.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "host/duplicates/stock.h"

namespace shapedex::duplicates {

/// A deviation that saving a mesh in another format may cause.
inline constexpr double kRoundingDeviation = 1e-4;

/// It may be called from many threads, and keeps recent meshes within a job's memory.
class Judge {
 public:
  /// Only the `wanted` shapes may be compared.
  Judge(std::span<const Shape* const> wanted, const DuplicateRequest& request, Job& job);
  ~Judge();

  /// The pair, less its group and its models, if b is within the tolerance of a.
  std::optional<DuplicatePair> compare(const Shape& a, const Shape& b);
  /// Frees the mesh of a shape that is unlikely to be compared again.
  void forget(const Shape& shape);

  /// Whether the request lets a group hold this pair.
  [[nodiscard]] bool may_group(const DuplicatePair& pair) const {
    return allows_size(pair) && (request_.allow_mirrored || !pair.mirrored);
  }
  [[nodiscard]] bool allows_size(const DuplicatePair& pair) const {
    return request_.allow_scaled || pair.scale == 1;
  }
  [[nodiscard]] const DuplicateRequest& request() const { return request_; }
  [[nodiscard]] std::uint64_t checks() const { return checks_; }
  /// Whether its file changed during the job. It has then been reported as skipped.
  [[nodiscard]] bool has_lost(const Shape& shape) const;

 private:
  class Surfaces;

  const DuplicateRequest& request_;
  MemoryGate gate_;
  std::unique_ptr<Surfaces> surfaces_;
  std::atomic<std::uint64_t> checks_ = 0;
};

}  // namespace shapedex::duplicates
