#include "host/duplicates/candidates.h"

#include <algorithm>
#include <cmath>

#include "host/duplicates/gauge_tree.h"
#include "host/schedule/workers.h"
#include "host/search/key_index.h"
#include "host/search/lists.h"

namespace shapedex::duplicates {
namespace {

constexpr std::size_t kNeighbors = 16;
constexpr std::size_t kMostKept = 8;
// Noise inflates an area, so the surface's proportions only break ties among the hull's.
constexpr double kRadiusWeight = 0.1;
constexpr double kAreaWeight = 0.005;
constexpr double kSizeWeight = 0.5;

using Point = GaugeTree::Point;

std::vector<Slot> slots_of(const Stock& stock) {
  std::vector<Slot> slots;
  for (const Shape& shape : stock.shapes) slots.push_back(stock.snapshot->slots[shape.models[0]]);
  return slots;
}

// A stock's shapes, ready to be searched and to search with.
class Pool {
 public:
  Pool(const Stock& stock, const DuplicateRequest& request, Job& job)
      : stock_(stock),
        request_(request),
        slots_(slots_of(stock)),
        pages_(*stock.snapshot->encoder, {models()}, job),
        keys_(InvariantKey(*stock.snapshot->encoder), models(), pages_, job),
        points_(sizeless_points()),
        by_shape_(points_),
        by_size_(sized_points()) {}

  [[nodiscard]] std::size_t size() const { return slots_.size(); }

  /// The shapes of this pool that may be copies of one of `queries`. Those that are `eligible` come
  /// from as far away as it takes; the others only from among its nearest.
  std::vector<Candidate> near(Pool& queries, std::uint32_t query,
                              const std::function<bool(std::uint32_t)>& eligible) const {
    const Gauge& gauge = queries.stock_.shapes[query].gauge;
    std::vector<Candidate> found;
    const auto offer = [&](std::uint32_t shape) {
      if (!may_be_copies(gauge, stock_.shapes[shape].gauge, request_.tolerance)) return false;
      if (&queries != this || shape != query) found.push_back(candidate(shape, queries, query));
      return true;
    };
    for (const std::uint32_t shape :
         keys_.candidates(keys_.point_of(queries.models(), query), kNeighbors))
      offer(shape);
    queries.pages_.after_reading(1);

    // In a crowd of copies the nearest may all rank lower, and would split the crowd.
    const auto search = [&](const GaugeTree& tree, const Point& point, bool at_any_size) {
      for (std::size_t count = kNeighbors;; count *= 4) {
        const std::vector<std::uint32_t> nearest = tree.nearest(point, count);
        std::size_t taken = 0;
        bool goes_on = false;
        for (std::size_t i = 0; i < nearest.size(); ++i) {
          const std::uint32_t shape = at_any_size ? nearest[i] : owners_[nearest[i]];
          const Gauge& other = stock_.shapes[shape].gauge;
          if (!may_be_copies(gauge, other, request_.tolerance)) continue;
          if (!at_any_size && !may_be_same_size(gauge, other, request_)) continue;
          goes_on = i >= count / 2;
          const bool is_eligible = eligible(shape);
          if (is_eligible ? ++taken <= kNeighbors : i < kNeighbors) offer(shape);
        }
        if (taken >= 2 || !goes_on || nearest.size() < count) return;
      }
    };
    search(by_shape_, queries.points_[query], true);
    for (const Point& point : queries.with_sizes(query)) search(by_size_, point, false);
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  [[nodiscard]] Candidate candidate(std::uint32_t shape, const Pool& queries,
                                    std::uint32_t query) const {
    float squared = 0;
    for (std::size_t i = 0; i < points_[shape].size(); ++i) {
      const float gap = points_[shape][i] - queries.points_[query][i];
      squared += gap * gap;
    }
    const bool differs_in_size =
        !request_.allow_scaled &&
        !may_be_same_size(stock_.shapes[shape].gauge, queries.stock_.shapes[query].gauge, request_);
    return {shape, differs_in_size, squared};
  }

 private:
  [[nodiscard]] ModelList models() const { return {stock_.snapshot->segments, slots_}; }

  std::vector<Point> sizeless_points() {
    std::vector<Point> points(size());
    for (std::size_t shape = 0; shape < size(); ++shape) {
      const Gauge& gauge = stock_.shapes[shape].gauge;
      const PoseRecord pose = pose_of(models(), shape);
      pages_.after_reading(1);
      std::ranges::copy(gauge.proportions, points[shape].begin());
      points[shape][Gauge::kLengths] = static_cast<float>(kRadiusWeight * pose.radius / gauge.size);
      points[shape][Gauge::kLengths + 1] =
          static_cast<float>(kAreaWeight * std::log(pose.area / gauge.size / gauge.size));
    }
    return points;
  }

  // In the file's numbers and, if it declares a unit, in the assumed unit too.
  [[nodiscard]] std::vector<Point> with_sizes(std::uint32_t shape) const {
    const Gauge& gauge = stock_.shapes[shape].gauge;
    std::vector<Point> points;
    const auto add = [&](double size) {
      points.emplace_back(points_[shape]).back() = static_cast<float>(kSizeWeight * std::log(size));
    };
    add(gauge.size);
    if (gauge.metres_per_unit > 0 && gauge.metres_per_unit != request_.assumed_metres_per_unit)
      add(gauge.size * gauge.metres_per_unit / request_.assumed_metres_per_unit);
    return points;
  }

  std::vector<Point> sized_points() {
    std::vector<Point> points;
    for (std::uint32_t shape = 0; shape < size(); ++shape) {
      for (const Point& point : with_sizes(shape)) points.push_back(point);
      owners_.resize(points.size(), shape);
    }
    return points;
  }

  const Stock& stock_;
  const DuplicateRequest& request_;
  std::vector<Slot> slots_;
  PageBudget pages_;
  KeyIndex keys_;
  std::vector<Point> points_;
  std::vector<std::uint32_t> owners_;  // Of the points with sizes.
  GaugeTree by_shape_, by_size_;
};

// Keeps the likeliest few of each sort, so that memory is in proportion to the shapes.
void add(std::vector<Candidate>& list, const Candidate& candidate) {
  const auto order = [](const Candidate& c) {
    return std::tuple(c.differs_in_size, c.distance, c.shape);
  };
  const auto place = std::ranges::lower_bound(list, order(candidate), {}, order);
  if (place != list.end() && place->shape == candidate.shape) return;
  list.insert(place, candidate);
  const auto alike =
      std::ranges::equal_range(list, candidate.differs_in_size, {}, &Candidate::differs_in_size);
  if (alike.size() > kMostKept) list.erase(alike.end() - 1);
}

// Calls `take(query, candidate)`, one at a time. The order does not matter to `add`.
void search_all(const Pool& pool, Pool& queries, Job& job,
                const std::function<bool(std::uint32_t query)>& wanted,
                const std::function<bool(std::uint32_t query, std::uint32_t shape)>& eligible,
                const std::function<void(std::uint32_t query, const Candidate&)>& take) {
  std::mutex mutex;
  share_out(queries.size(), job.threads(), [&](std::size_t number) {
    const auto query = static_cast<std::uint32_t>(number);
    job.report({"models searched", query, queries.size()});
    if (!wanted(query)) return;
    const std::vector<Candidate> found =
        pool.near(queries, query, [&](std::uint32_t shape) { return eligible(query, shape); });
    const std::lock_guard lock(mutex);
    for (const Candidate& candidate : found) take(query, candidate);
  });
}

// A noisy copy may find its original and yet not be found by it, so each find counts both ways.
Candidate reversed(std::uint32_t query, Candidate candidate) {
  candidate.shape = query;
  return candidate;
}

Candidates within(Pool& pool, const std::function<bool(std::uint32_t)>& wanted, Job& job) {
  Candidates lists(pool.size());
  search_all(
      pool, pool, job, wanted,
      [&](std::uint32_t query, std::uint32_t shape) { return shape < query && wanted(shape); },
      [&](std::uint32_t query, const Candidate& found) {
        if (!wanted(found.shape)) return;
        add(lists[std::max(query, found.shape)],
            found.shape < query ? found : reversed(query, found));
      });
  return lists;
}

}  // namespace

Candidates candidates_within(const Stock& stock, const DuplicateRequest& request, Job& job) {
  if (stock.shapes.empty()) return {};
  Pool pool(stock, request, job);
  return within(
      pool, [](std::uint32_t) { return true; }, job);
}

CrossCandidates candidates_across(const Stock& first, const Stock& second,
                                  const DuplicateRequest& request, Job& job) {
  CrossCandidates lists{Candidates(first.shapes.size()), Candidates(second.shapes.size()),
                        Candidates(first.shapes.size())};
  if (first.shapes.empty() || second.shapes.empty()) return lists;
  Pool first_pool(first, request, job);
  Pool second_pool(second, request, job);
  const auto search = [&](const Pool& pool, Pool& queries, Candidates& forth, Candidates& back) {
    search_all(
        pool, queries, job, [](std::uint32_t) { return true; },
        [](std::uint32_t, std::uint32_t) { return true; },
        [&](std::uint32_t query, const Candidate& found) {
          add(forth[query], found);
          add(back[found.shape], reversed(query, found));
        });
  };
  search(second_pool, first_pool, lists.of_first, lists.of_second);
  search(first_pool, second_pool, lists.of_second, lists.of_first);
  lists.within_first = within(
      first_pool, [&](std::uint32_t shape) { return !lists.of_first[shape].empty(); }, job);
  return lists;
}

}  // namespace shapedex::duplicates
