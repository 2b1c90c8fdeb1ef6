// Compares shapes by their meshes.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// A deviation that saving a mesh in another format may cause.
inline constexpr double kRoundingDeviation = 1e-4;

inline bool may_group_but_for_hand(const DuplicatePair& pair, const DuplicateRequest& request) {
  return (request.allow_scaled || pair.scale == 1) &&
         (pair.kind != CopyKind::kChanged || (request.allow_changed && pair.is_within_tolerance));
}

inline bool differs_only_in_hand(const DuplicatePair& pair, const DuplicateRequest& request) {
  return may_group_but_for_hand(pair, request) && pair.mirrored && !request.allow_mirrored;
}

inline bool may_group(const DuplicatePair& pair, const DuplicateRequest& request) {
  return may_group_but_for_hand(pair, request) && (request.allow_mirrored || !pair.mirrored);
}

/// It may be called from many threads, and keeps recent meshes within a call's memory.
class Verifier {
 public:
  using Load = std::function<PreparedMesh(const Shape&)>;
  /// Gets the cause when loading throws a DataError or a FileError.
  using OnFailure = std::function<void(const Shape&, std::string_view cause)>;

  Verifier(Load load, OnFailure on_failure, const DuplicateRequest& request, const Call& call);
  ~Verifier();

  /// As `check_pair`.
  std::optional<DuplicatePair> verify(const Shape& a, const Shape& b, bool wants_changes);
  /// Frees the mesh of a shape that is unlikely to be compared again.
  void forget(const Shape& shape);

  [[nodiscard]] const DuplicateRequest& request() const { return request_; }
  [[nodiscard]] std::uint64_t checks() const { return checks_; }

 private:
  class Surfaces;

  const DuplicateRequest& request_;
  MemoryGate gate_;
  std::unique_ptr<Surfaces> surfaces_;
  std::atomic<std::uint64_t> checks_ = 0;
};

}  // namespace shapedex::duplicates
