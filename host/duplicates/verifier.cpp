#include "host/duplicates/verifier.h"

#include "host/duplicates/pair_check.h"

namespace shapedex::duplicates {
namespace {

std::uint64_t surface_bytes(const Shape& shape) { return (64 << 10) + 144 * shape.signature.faces; }

// With the file's text and the parser's arrays.
std::uint64_t loading_bytes(const Shape& shape) { return 4 * surface_bytes(shape); }

}  // namespace

Verifier::Verifier(Load load, OnFailure on_failure, const DuplicateRequest& request,
                   const Call& call)
    : request_(request),
      gate_(call.memory() / 2, [] {}),
      load_(std::move(load)),
      on_failure_(std::move(on_failure)),
      cache_room_(call.memory() / 4) {}

std::optional<DuplicatePair> Verifier::verify(const Shape& a, const Shape& b, bool wants_changes) {
  if (a.contents == b.contents) return DuplicatePair{};
  // A point cloud's discs prove nothing about its points.
  if (a.signature.info.points > 0 || b.signature.info.points > 0) return std::nullopt;
  const MemoryGate::Share memory = gate_.admit(loading_bytes(a) + loading_bytes(b));
  const std::shared_ptr<const align::Surface> first = surface_of(a);
  const std::shared_ptr<const align::Surface> second = surface_of(b);
  if (!first || !second) return std::nullopt;
  ++checks_;
  return check_pair({*first, a.signature}, {*second, b.signature}, request_, wants_changes);
}

void Verifier::forget(const Shape& shape) {
  const std::lock_guard lock(mutex_);
  evict(shape);
}

// Null if the file cannot be read.
std::shared_ptr<const align::Surface> Verifier::surface_of(const Shape& shape) {
  const std::shared_ptr<Cached> cached = cache_entry(shape);
  std::call_once(cached->is_loaded, [&] {
    try {
      cached->surface = std::make_shared<align::Surface>(load_(shape));
    } catch (const DataError& error) {
      on_failure_(shape, error.what());
    } catch (const FileError& error) {
      on_failure_(shape, error.what());
    }
  });
  return cached->surface;
}

std::shared_ptr<Verifier::Cached> Verifier::cache_entry(const Shape& shape) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Cached> cached = cache_[&shape];
  if (cached) {
    oldest_first_.erase(cached->place);
  } else {
    cached = cache_[&shape] = std::make_shared<Cached>();
    cache_bytes_ += surface_bytes(shape);
  }
  cached->place = oldest_first_.insert(oldest_first_.end(), &shape);
  while (cache_bytes_ > cache_room_) evict(*oldest_first_.front());
  return cached;
}

void Verifier::evict(const Shape& shape) {
  const auto evicted = cache_.extract(&shape);
  if (!evicted) return;
  oldest_first_.erase(evicted.mapped()->place);
  cache_bytes_ -= surface_bytes(shape);
}

}  // namespace shapedex::duplicates
