#include "host/duplicates/verifier.h"

#include <list>
#include <unordered_map>

#include "host/duplicates/pair_check.h"

namespace shapedex::duplicates {
namespace {

std::uint64_t surface_bytes(const Shape& shape) { return (64 << 10) + 144 * shape.signature.faces; }

// With the file's text and the parser's arrays.
std::uint64_t loading_bytes(const Shape& shape) { return 4 * surface_bytes(shape); }

}  // namespace

// The most recently used ones.
class Verifier::Surfaces {
 public:
  Surfaces(Load load, OnFailure on_failure, std::uint64_t room)
      : load_(std::move(load)), on_failure_(std::move(on_failure)), room_(room) {}

  /// Null if the file is lost.
  std::shared_ptr<const align::Surface> of(const Shape& shape) {
    const std::shared_ptr<Kept> kept = find(shape);
    std::call_once(kept->is_loaded, [&] {
      try {
        kept->surface.emplace(load_(shape));
      } catch (const DataError& error) {
        on_failure_(shape, error.what());
      } catch (const FileError& error) {
        on_failure_(shape, error.what());
      }
    });
    return {kept, kept->surface ? &*kept->surface : nullptr};
  }

  void forget(const Shape& shape) {
    const std::lock_guard lock(mutex_);
    drop(shape);
  }

 private:
  struct Kept {
    std::once_flag is_loaded;
    std::optional<align::Surface> surface;
    std::list<const Shape*>::iterator place;
  };

  std::shared_ptr<Kept> find(const Shape& shape) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Kept> kept = kept_[&shape];
    if (kept) {
      oldest_first_.erase(kept->place);
    } else {
      kept = kept_[&shape] = std::make_shared<Kept>();
      bytes_ += surface_bytes(shape);
    }
    kept->place = oldest_first_.insert(oldest_first_.end(), &shape);
    while (bytes_ > room_) drop(*oldest_first_.front());
    return kept;
  }

  void drop(const Shape& shape) {
    const auto found = kept_.find(&shape);
    if (found == kept_.end()) return;
    oldest_first_.erase(found->second->place);
    kept_.erase(found);
    bytes_ -= surface_bytes(shape);
  }

  Load load_;
  OnFailure on_failure_;
  std::uint64_t room_;
  std::mutex mutex_;
  std::unordered_map<const Shape*, std::shared_ptr<Kept>> kept_;
  std::list<const Shape*> oldest_first_;
  std::uint64_t bytes_ = 0;
};

Verifier::Verifier(Load load, OnFailure on_failure, const DuplicateRequest& request,
                   const Call& call)
    : request_(request),
      gate_(call.memory() / 2, [] {}),
      surfaces_(
          std::make_unique<Surfaces>(std::move(load), std::move(on_failure), call.memory() / 4)) {}

Verifier::~Verifier() = default;

std::optional<DuplicatePair> Verifier::verify(const Shape& a, const Shape& b, bool wants_changes) {
  if (a.contents == b.contents) return DuplicatePair{};
  const MemoryGate::Share memory = gate_.admit(loading_bytes(a) + loading_bytes(b));
  const std::shared_ptr<const align::Surface> first = surfaces_->of(a);
  const std::shared_ptr<const align::Surface> second = surfaces_->of(b);
  if (!first || !second) return std::nullopt;
  ++checks_;
  return check_pair({*first, a.signature}, {*second, b.signature}, request_, wants_changes);
}

void Verifier::forget(const Shape& shape) { surfaces_->forget(shape); }

}  // namespace shapedex::duplicates
