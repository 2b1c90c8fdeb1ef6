#include "host/duplicates/judge.h"

#include <list>
#include <unordered_map>

#include "host/align/align.h"
#include "host/align/hull.h"

namespace shapedex::duplicates {
namespace {

// How far the frames of two copies may lay them apart, as a share of the diameter.
constexpr double kFrameError = 0.0075;

struct Loaded {
  explicit Loaded(const PreparedMesh& mesh) : surface(mesh), hull(align::Hull(mesh).frame()) {}

  align::Surface surface;
  align::Frame hull;
};

std::uint64_t surface_bytes(const Shape& shape) { return (16 << 10) + 128 * shape.gauge.faces; }

// With the file's text and the parser's arrays.
std::uint64_t loading_bytes(const Shape& shape) { return 4 * surface_bytes(shape); }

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

align::Vector sides_of(const align::Surface& surface, const align::Matrix& axes) {
  Eigen::AlignedBox3d box;
  for (std::size_t i = 0; i < surface.vertex_count(); ++i) box.extend(axes * surface.vertex(i));
  return box.sizes();
}

// Scaling a slender bolt by 5% lays it within the tolerance of a longer one. But their heads were
// as wide as each other to begin with, and no side of a scaled copy stays as it was.
bool keeps_a_side(const align::Surface& a, const align::Surface& b, const align::Similarity& fit,
                  double scale) {
  if (scale == 1) return false;
  const align::Vector own = sides_of(a, a.axes());
  const align::Vector unscaled = sides_of(b, a.axes() * fit.rotation) * (fit.scale / scale);
  const double slack = std::min(std::abs(std::log(scale)) / 4, 0.005);
  // The thickness of a sheet is only rounding.
  const double least = 10 * kRoundingDeviation * own.maxCoeff();
  return (own.array() > least && (unscaled - own).array().abs() < slack * own.array()).any();
}

}  // namespace

// The most recently used ones.
class Judge::Surfaces {
 public:
  Surfaces(Load load, Lose lose, std::uint64_t room)
      : load_(std::move(load)), lose_(std::move(lose)), room_(room) {}

  /// Null if the file is lost.
  std::shared_ptr<const Loaded> of(const Shape& shape) {
    const std::shared_ptr<Kept> kept = find(shape);
    std::call_once(kept->is_loaded, [&] {
      try {
        kept->surface.emplace(load_(shape));
      } catch (const DataError& error) {
        lose_(shape, error.what());
      } catch (const FileError& error) {
        lose_(shape, error.what());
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
    std::optional<Loaded> surface;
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
  Lose lose_;
  std::uint64_t room_;
  std::mutex mutex_;
  std::unordered_map<const Shape*, std::shared_ptr<Kept>> kept_;
  std::list<const Shape*> oldest_first_;
  std::uint64_t bytes_ = 0;
};

Judge::Judge(Load load, Lose lose, const DuplicateRequest& request, const Job& job)
    : request_(request),
      gate_(job.memory() / 2, [] {}),
      surfaces_(std::make_unique<Surfaces>(std::move(load), std::move(lose), job.memory() / 4)) {}

Judge::~Judge() = default;

std::optional<DuplicatePair> Judge::compare(const Shape& a, const Shape& b) {
  if (a.contents == b.contents) return DuplicatePair{};
  const MemoryGate::Share memory = gate_.admit(loading_bytes(a) + loading_bytes(b));
  const std::shared_ptr<const Loaded> first = surfaces_->of(a);
  const std::shared_ptr<const Loaded> second = surfaces_->of(b);
  if (!first || !second) return std::nullopt;
  ++checks_;

  align::Request request;
  request.good_enough = request_.tolerance * a.gauge.diameter;
  request.hopeless = 2 * request.good_enough + kFrameError * a.gauge.diameter;
  // Noise on fine detail, or faces given twice, moves a principal frame far more than the surface.
  if (!have_one_spread(a.gauge, b.gauge)) request.frames = {first->hull, second->hull};
  request.checked = 64;
  request.samples = 128;
  request.prove = true;
  const double units = unit_ratio(a.gauge, b.gauge, request_);
  if (may_be_same_size(a.gauge, b.gauge, request_)) request.likely_scale = units;
  request.scale_slack = request_.tolerance;
  const auto fit = align::align(first->surface, second->surface, request);
  if (!fit) return std::nullopt;
  const DuplicatePair pair = pair_of(*fit, a.gauge, b.gauge, units);
  if (keeps_a_side(first->surface, second->surface, fit->transform, pair.scale))
    return std::nullopt;
  return pair;
}

void Judge::forget(const Shape& shape) { surfaces_->forget(shape); }

}  // namespace shapedex::duplicates
