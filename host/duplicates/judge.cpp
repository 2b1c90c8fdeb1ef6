#include "host/duplicates/judge.h"

#include <list>
#include <unordered_map>
#include <unordered_set>

#include "host/align/align.h"
#include "host/duplicates/mesh_store.h"

namespace shapedex::duplicates {
namespace {

std::uint64_t surface_bytes(const Shape& shape) { return (16 << 10) + 64 * shape.gauge.faces; }

// With the file's text and the parser's arrays.
std::uint64_t loading_bytes(const Shape& shape) { return 6 * surface_bytes(shape); }

DuplicatePair pair_of(const align::Alignment& fit, const Gauge& a, const Gauge& b,
                      double unit_ratio) {
  DuplicatePair pair;
  pair.deviation = fit.largest / a.diameter;
  pair.scale = fit.transform.scale / unit_ratio;
  // Descents that hold the scale still round it.
  if (std::abs(pair.scale - 1) < 1e-12) pair.scale = 1;
  pair.mirrored = fit.transform.mirrors();
  const bool is_same_mesh = a.faces == b.faces && pair.deviation <= kRoundingDeviation;
  pair.kind = pair.mirrored     ? CopyKind::kMirrored
              : pair.scale != 1 ? CopyKind::kScaled
              : is_same_mesh    ? CopyKind::kSameGeometry
                                : CopyKind::kRemeshed;
  const Eigen::Matrix4d matrix = fit.transform.matrix();
  for (int i = 0; i < 16; ++i) pair.transform[i / 4][i % 4] = matrix(i / 4, i % 4);
  return pair;
}

}  // namespace

// The most recently used ones.
class Judge::Surfaces {
 public:
  Surfaces(std::span<const Shape* const> wanted, Job& job) : job_(job), store_(wanted, job) {}

  /// Null if the file is lost.
  std::shared_ptr<const align::Surface> of(const Shape& shape) {
    const std::shared_ptr<Kept> kept = find(shape);
    std::call_once(kept->is_loaded, [&] {
      try {
        kept->surface.emplace(store_.load(shape));
      } catch (const DataError& error) {
        lose(shape, error.what());
      } catch (const FileError& error) {
        lose(shape, error.what());
      }
    });
    return {kept, kept->surface ? &*kept->surface : nullptr};
  }

  void forget(const Shape& shape) {
    const std::lock_guard lock(mutex_);
    drop(shape);
  }

  bool has_lost(const Shape& shape) {
    const std::lock_guard lock(mutex_);
    return lost_.contains(&shape);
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
    while (bytes_ > job_.memory() / 4) drop(*oldest_first_.front());
    return kept;
  }

  void drop(const Shape& shape) {
    const auto found = kept_.find(&shape);
    if (found == kept_.end()) return;
    oldest_first_.erase(found->second->place);
    kept_.erase(found);
    bytes_ -= surface_bytes(shape);
  }

  void lose(const Shape& shape, std::string_view cause) {
    const std::lock_guard lock(mutex_);
    if (lost_.insert(&shape).second) job_.skipped(shape.name(), cause);
  }

  Job& job_;
  MeshStore store_;
  std::mutex mutex_;
  std::unordered_map<const Shape*, std::shared_ptr<Kept>> kept_;
  std::list<const Shape*> oldest_first_;
  std::uint64_t bytes_ = 0;
  std::unordered_set<const Shape*> lost_;
};

Judge::Judge(std::span<const Shape* const> wanted, const DuplicateRequest& request, Job& job)
    : request_(request),
      gate_(job.memory() / 2, [] {}),
      surfaces_(std::make_unique<Surfaces>(wanted, job)) {}

Judge::~Judge() = default;

std::optional<DuplicatePair> Judge::compare(const Shape& a, const Shape& b) {
  if (a.contents() == b.contents()) return DuplicatePair{};
  const MemoryGate::Share memory = gate_.admit(loading_bytes(a) + loading_bytes(b));
  const std::shared_ptr<const align::Surface> target = surfaces_->of(a);
  const std::shared_ptr<const align::Surface> source = surfaces_->of(b);
  if (!target || !source) return std::nullopt;
  ++checks_;

  align::Request request;
  request.good_enough = request_.tolerance * a.gauge.diameter;
  request.hopeless = 2 * request.good_enough + target->rms_radius() / 20;
  request.checked = 64;
  request.samples = 128;
  request.prove = true;
  request.likely_scale = unit_ratio(a.gauge, b.gauge, request_);
  request.scale_slack = request_.tolerance;
  const std::optional<align::Alignment> fit = align::align(*target, *source, request);
  if (!fit) return std::nullopt;
  return pair_of(*fit, a.gauge, b.gauge, *request.likely_scale);
}

void Judge::forget(const Shape& shape) { surfaces_->forget(shape); }

bool Judge::has_lost(const Shape& shape) const { return surfaces_->has_lost(shape); }

}  // namespace shapedex::duplicates
