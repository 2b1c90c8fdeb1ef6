// Verifies a candidate pair on the meshes themselves.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <unordered_map>

#include "host/align/surface.h"
#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// A deviation that saving a mesh in another format may cause.
inline constexpr double kRoundingDeviation = 1e-4;

inline bool may_group_ignoring_mirror(const DuplicatePair& pair, const DuplicateRequest& request) {
  return (request.allow_scaled || pair.scale == 1) &&
         (pair.kind != CopyKind::kChanged || (request.allow_changed && pair.is_within_tolerance));
}

inline bool differs_only_by_mirror(const DuplicatePair& pair, const DuplicateRequest& request) {
  return may_group_ignoring_mirror(pair, request) && pair.mirrored && !request.allow_mirrored;
}

inline bool may_group(const DuplicatePair& pair, const DuplicateRequest& request) {
  return may_group_ignoring_mirror(pair, request) && (request.allow_mirrored || !pair.mirrored);
}

/// It may be called from many threads, and caches the most recently used meshes.
class Verifier {
 public:
  using Load = std::function<PreparedMesh(const Shape&)>;
  /// Gets the cause when loading throws a DataError or a FileError.
  using OnFailure = std::function<void(const Shape&, std::string_view cause)>;

  Verifier(Load load, OnFailure on_failure, const DuplicateRequest& request, const Call& call);

  /// As `check_pair`.
  std::optional<DuplicatePair> verify(const Shape& a, const Shape& b, bool wants_changes);
  /// Frees the mesh of a shape that is unlikely to be compared again.
  void forget(const Shape& shape);

  [[nodiscard]] const DuplicateRequest& request() const { return request_; }
  [[nodiscard]] std::uint64_t checks() const { return checks_; }

 private:
  struct Cached {
    std::once_flag is_loaded;
    std::shared_ptr<const align::Surface> surface;
    std::list<const Shape*>::iterator place;
  };

  std::shared_ptr<const align::Surface> surface_of(const Shape& shape);
  std::shared_ptr<Cached> cache_entry(const Shape& shape);
  void evict(const Shape& shape);

  const DuplicateRequest& request_;
  MemoryGate gate_;
  Load load_;
  OnFailure on_failure_;
  std::mutex mutex_;
  std::unordered_map<const Shape*, std::shared_ptr<Cached>> cache_;
  std::list<const Shape*> oldest_first_;
  std::uint64_t cache_room_, cache_bytes_ = 0;
  std::atomic<std::uint64_t> checks_ = 0;
};

}  // namespace shapedex::duplicates
