// Ear clipping (Meisters, "Polygons have ears", 1975). Clipping a corner changes the rank of
// its two neighbours only, and a k-d tree finds the corners that could be in an ear's way, so the
// time is near n log n unless most ears are long and thin.
#include "host/mesh/ear_clipping.h"

#include <fmt/core.h>

#include <cmath>
#include <queue>

#include "shapedex/error.h"

namespace shapedex {
namespace {

class EarClipper {
 public:
  explicit EarClipper(std::span<const FlatPoint> points)
      : points_(points), corners_(points.size()), blockers_(points), left_(points.size()) {
    for (std::uint32_t i = 0; i < left_; ++i) {
      corners_[i] = {(i + left_ - 1) % left_, (i + 1) % left_};
    }
    for (std::uint32_t i = 0; i < left_; ++i) assess(i);
  }

  void clip_all(const TriangleSink& emit) {
    // Long thin spikes, the hardest fair case, take in the order of the root of n steps each.
    const std::uint64_t most_work = 1'000'000 + 10'000 * std::uint64_t{left_};
    std::uint64_t rescan_budget = 1000 + 16 * std::uint64_t{left_};
    bool clipped_since_rescan = false;
    while (left_ >= 3) {
      const Candidate best = queue_.top();
      queue_.pop();
      const std::uint32_t i = best.corner;
      if (best.version != corners_[i].version) continue;
      if (best.rank == kConvex && is_blocked(i)) {
        queue_.push({kLastResort, std::abs(std::apply(turn, triangle_at(i))), i, best.version});
      } else if (best.rank == kLastResort && clipped_since_rescan && rescan_budget > left_) {
        // Where a polygon touches itself, a far corner can stop being in the way.
        rescan_budget -= left_;
        clipped_since_rescan = false;
        queue_ = {};
        for (std::uint32_t k = 0, at = i; k < left_; ++k, at = corners_[at].next) assess(at);
      } else {
        emit(corners_[i].previous, i, corners_[i].next);
        remove(i);
        clipped_since_rescan = true;
      }
      if (blockers_.work() > most_work) {
        throw DataError(fmt::format("a polygon of {} corners is too tangled", points_.size()));
      }
    }
  }

 private:
  // A needle is a repeated point or the tip of a slit. It has no area, and hides its true angle.
  enum Rank { kNeedle, kConvex, kLastResort };

  struct Corner {
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
    std::uint32_t version = 0;  // Older entries of the queue are stale.
  };

  struct Candidate {
    Rank rank;
    double cost;
    std::uint32_t corner;
    std::uint32_t version;

    bool operator>(const Candidate& other) const {
      return std::tie(rank, cost, corner) > std::tie(other.rank, other.cost, other.corner);
    }
  };

  [[nodiscard]] std::array<FlatPoint, 3> triangle_at(std::uint32_t i) const {
    return {points_[corners_[i].previous], points_[i], points_[corners_[i].next]};
  }

  // Short diagonals go first: they make well-shaped triangles and cheap searches.
  void assess(std::uint32_t i) {
    const auto [a, b, c] = triangle_at(i);
    const double area = turn(a, b, c);
    const double onward = (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]);
    const std::uint32_t version = ++corners_[i].version;
    blockers_.set_mark(i, area <= 0);
    if (area > 0) {
      queue_.push({kConvex, std::hypot(c[0] - a[0], c[1] - a[1]), i, version});
    } else {
      queue_.push({area == 0 && onward <= 0 ? kNeedle : kLastResort, -area, i, version});
    }
  }

  bool is_blocked(std::uint32_t i) {
    const std::array<FlatPoint, 3> ear = triangle_at(i);
    const auto points_into_ear = [&](std::uint32_t k) {
      return turn(ear[0], ear[1], points_[k]) > 0 && turn(ear[1], ear[2], points_[k]) > 0;
    };
    return blockers_.any_in(ear, [&](std::uint32_t other) {
      const FlatPoint& p = points_[other];
      if (p != ear[1]) return p != ear[0] && p != ear[2];
      return points_into_ear(corners_[other].previous) || points_into_ear(corners_[other].next);
    });
  }

  void remove(std::uint32_t i) {
    Corner& corner = corners_[i];
    ++corner.version;
    blockers_.set_mark(i, false);
    corners_[corner.previous].next = corner.next;
    corners_[corner.next].previous = corner.previous;
    --left_;
    assess(corner.previous);
    assess(corner.next);
  }

  std::span<const FlatPoint> points_;
  std::vector<Corner> corners_;
  PointTree blockers_;  // If any corner lies in an ear, one that is not convex does.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue_;
  std::uint32_t left_;
};

}  // namespace

void clip_ears(std::span<const FlatPoint> corners, const TriangleSink& emit) {
  EarClipper(corners).clip_all(emit);
}

}  // namespace shapedex
