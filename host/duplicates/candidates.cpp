#include "host/duplicates/candidates.h"

#include <algorithm>
#include <cmath>

#include "host/duplicates/signature_tree.h"
#include "host/io/sequences.h"
#include "host/runtime/workers.h"
#include "host/search/key_index.h"
#include "host/segments/model_list.h"

namespace shapedex::duplicates {
namespace {

constexpr std::size_t kNeighbors = 16;
constexpr std::ptrdiff_t kMostKept = 24;
constexpr std::ptrdiff_t kMostRevisions = 4;
constexpr double kSizeWeight = 0.5;

using Point = SignatureTree::Point;

std::vector<Slot> slots_of(const ShapeSet& set) {
  std::vector<Slot> slots;
  for (const Shape& shape : set.shapes)
    slots.push_back(set.snapshot->listing->slots()[shape.models[0]]);
  return slots;
}

template <class Values>
double distance(const Values& a, const Values& b) {
  double squared = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squared += std::pow(a[i] - b[i], 2);
  return std::sqrt(squared);
}

// Some of a signature's numbers, and the size that goes with them.
struct Features {
  std::span<const float> numbers;
  double size;
};

// Two k-d trees on such features: one without the size, and one with it.
class SignatureLookup {
 public:
  using FeaturesOf = Features (*)(const Signature&);
  using Eligible = std::function<bool(std::uint32_t)>;

  SignatureLookup(const ShapeSet& set, FeaturesOf features, const DuplicateRequest& request)
      : set_(set), features_(features), request_(request) {}

  /// Adds shapes that the signature does not rule out. Those that are `eligible` come from as far
  /// away as it takes; the others only from among its nearest.
  void add_near(const Signature& signature, const Eligible& eligible,
                std::vector<std::uint32_t>& found) const {
    // Among many copies, the nearest may all rank lower, and stopping there would split the group.
    const auto search = [&](const SignatureTree& tree, const Point& point, bool at_any_size) {
      for (std::size_t count = kNeighbors;; count *= 4) {
        const std::vector<std::uint32_t> nearest = tree.nearest(point, count);
        std::size_t taken = 0;
        bool goes_on = false;
        for (std::size_t i = 0; i < nearest.size(); ++i) {
          const std::uint32_t shape = at_any_size ? nearest[i] : owners_[nearest[i]];
          const Signature& other = set_.shapes[shape].signature;
          if (!may_be_copies(signature, other, request_)) continue;
          if (!at_any_size && !may_be_same_size(signature, other, request_)) continue;
          goes_on = i >= count / 2;
          if (eligible(shape) ? ++taken <= kNeighbors : i < kNeighbors) found.push_back(shape);
        }
        if (taken >= 2 || !goes_on || nearest.size() < count) return;
      }
    };
    search(by_shape_, point_of(signature), true);
    for (const Point& point : with_sizes(signature)) search(by_size_, point, false);
  }

 private:
  [[nodiscard]] Point point_of(const Signature& signature) const {
    Point point{};
    std::ranges::copy(features_(signature).numbers, point.begin());
    return point;
  }

  // In the file's numbers and, if it declares a unit, in the assumed unit too.
  [[nodiscard]] std::vector<Point> with_sizes(const Signature& signature) const {
    std::vector<Point> points;
    const auto add = [&](double unit) {
      points.emplace_back(point_of(signature)).back() =
          static_cast<float>(kSizeWeight * std::log(unit * features_(signature).size));
    };
    add(1);
    if (signature.info.metres_per_unit > 0 &&
        signature.info.metres_per_unit != request_.assumed_metres_per_unit)
      add(signature.info.metres_per_unit / request_.assumed_metres_per_unit);
    return points;
  }

  [[nodiscard]] std::vector<Point> points_without_size() const {
    std::vector<Point> points;
    for (const Shape& shape : set_.shapes) points.push_back(point_of(shape.signature));
    return points;
  }

  std::vector<Point> points_with_size() {
    std::vector<Point> points;
    for (std::uint32_t shape = 0; shape < set_.shapes.size(); ++shape) {
      for (const Point& point : with_sizes(set_.shapes[shape].signature)) points.push_back(point);
      owners_.resize(points.size(), shape);
    }
    return points;
  }

  const ShapeSet& set_;
  FeaturesOf features_;
  const DuplicateRequest& request_;
  std::vector<std::uint32_t> owners_;  // Of the points with sizes.
  SignatureTree by_shape_{points_without_size()}, by_size_{points_with_size()};
};

Features hull_of(const Signature& s) { return {s.proportions, s.size}; }
Features moments_of(const Signature& s) { return {s.moments, s.radius}; }
Features creases_of(const Signature& s) { return {s.ridges.creases, s.radius}; }

// A product, so that one measure that nearly agrees is enough to put a pair first. The constant in
// each factor is what rounding or rotation does to that measure.
double dissimilarity_of(const Signature& a, const Signature& b) {
  constexpr double kUsualForCreases = 0.03;
  const bool have_creases = a.ridges.has_creases() && b.ridges.has_creases();
  return (distance(a.proportions, b.proportions) + 1e-3) * (distance(a.moments, b.moments) + 1e-7) *
         (have_creases
              ? std::min(kUsualForCreases, distance(a.ridges.creases, b.ridges.creases) + 1e-4)
              : kUsualForCreases);
}

// Shapes by the lengths of their longest ridges, in metres.
class RidgeLookup {
 public:
  RidgeLookup(const ShapeSet& set, const DuplicateRequest& request) : request_(request) {
    for (std::uint32_t shape = 0; shape < set.shapes.size(); ++shape) {
      const Signature& signature = set.shapes[shape].signature;
      for (const float length : signature.ridges.longest())
        entries_.push_back(entry_of(signature, length, shape));
    }
    std::ranges::sort(entries_);
  }

  /// Of a length that many shapes have, only those with the nearest areas count.
  void add_near(const Signature& signature, std::vector<std::uint32_t>& found) const {
    constexpr std::ptrdiff_t kEachWay = 8;
    std::vector<std::uint32_t> met;
    for (const float length : signature.ridges.longest()) {
      const Entry own = entry_of(signature, length, 0);
      const auto place = std::ranges::lower_bound(entries_, own);
      const auto end = place + std::min(kEachWay, entries_.end() - place);
      for (auto at = place - std::min(kEachWay, place - entries_.begin()); at != end; ++at) {
        if (std::abs(at->step - own.step) <= 1) met.push_back(at->shape);
      }
    }
    // One length in common is mostly chance.
    std::ranges::sort(met);
    for (std::size_t i = 1; i < met.size(); ++i) {
      if (met[i] == met[i - 1]) found.push_back(met[i]);
    }
  }

 private:
  struct Entry {
    std::int32_t step;  // Of the length's logarithm.
    float area;
    std::uint32_t shape;

    auto operator<=>(const Entry&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  [[nodiscard]] Entry entry_of(const Signature& signature, float length,
                               std::uint32_t shape) const {
    constexpr double kStep = 1e-4;
    const double unit = signature.info.metres_per_unit > 0 ? signature.info.metres_per_unit
                                                           : request_.assumed_metres_per_unit;
    return {static_cast<std::int32_t>(std::lround(std::log(unit * length) / kStep)),
            static_cast<float>(std::log(unit * unit * signature.info.area)), shape};
  }

  const DuplicateRequest& request_;
  std::vector<Entry> entries_;
};

// A set's shapes, ready to be searched and to search with.
class CandidateIndex {
 public:
  CandidateIndex(const ShapeSet& set, const DuplicateRequest& request, Call& call)
      : set_(set),
        request_(request),
        slots_(slots_of(set)),
        pages_(models(), set.snapshot->encoder->record_bytes(), call),
        by_key_(InvariantKey(*set.snapshot->encoder), models(), pages_, call),
        keys_(size()) {
    for (std::size_t shape = 0; shape < size(); ++shape)
      keys_[shape] = by_key_.indexed_point(shape);
  }

  [[nodiscard]] std::size_t size() const { return slots_.size(); }

  /// The shapes of this index that may be copies of one of `queries`.
  [[nodiscard]] std::vector<Candidate> near(const CandidateIndex& queries, std::uint32_t query,
                                            const SignatureLookup::Eligible& eligible) const {
    const Signature& signature = queries.set_.shapes[query].signature;
    std::vector<std::uint32_t> shapes = by_key_.candidates(queries.keys_[query], kNeighbors);
    by_hull_.add_near(signature, eligible, shapes);
    by_moments_.add_near(signature, eligible, shapes);
    if (signature.ridges.has_creases()) by_creases_.add_near(signature, eligible, shapes);
    by_ridges_.add_near(signature, shapes);
    sort_unique(shapes);

    std::vector<Candidate> found;
    for (const std::uint32_t shape : shapes) {
      const Signature& other = set_.shapes[shape].signature;
      const std::optional<Relation> relation = relation_of(other, signature, request_);
      if ((&queries == this && shape == query) || !relation) continue;
      const double by_key = distance(queries.keys_[query], keys_[shape]);
      // Even where scaled copies count, one size is seldom chance.
      const double by_size =
          request_.allow_scaled && may_be_same_size(other, signature, request_) ? 0.1 : 1;
      // For a revision, the key only settles ties.
      const double dissimilarity =
          *relation == Relation::kRevision
              ? 1e6 * (100 - common_ridges(other, signature, request_)) + by_key
              : dissimilarity_of(signature, other) * (by_key + 10) * by_size;
      found.push_back({shape, *relation, static_cast<float>(dissimilarity)});
    }
    return found;
  }

 private:
  [[nodiscard]] ModelList models() const { return {set_.snapshot->segments, slots_}; }

  const ShapeSet& set_;
  const DuplicateRequest& request_;
  std::vector<Slot> slots_;
  PageBudget pages_;
  KeyIndex by_key_;
  std::vector<KeyIndex::Point> keys_;
  SignatureLookup by_hull_{set_, hull_of, request_};
  SignatureLookup by_moments_{set_, moments_of, request_};
  SignatureLookup by_creases_{set_, creases_of, request_};
  RidgeLookup by_ridges_{set_, request_};
};

// Keeps the likeliest few of each relation, so that memory is in proportion to the shapes.
void add(std::vector<Candidate>& list, const Candidate& candidate) {
  const auto order = [](const Candidate& c) {
    return std::tuple(c.relation, c.dissimilarity, c.shape);
  };
  const auto place = std::ranges::lower_bound(list, order(candidate), {}, order);
  if (place != list.end() && place->shape == candidate.shape) return;
  list.insert(place, candidate);
  const Relation sort = candidate.relation;
  const auto first = std::ranges::lower_bound(list, sort, {}, &Candidate::relation);
  const auto end = std::ranges::upper_bound(list, sort, {}, &Candidate::relation);
  if (end - first > (sort == Relation::kRevision ? kMostRevisions : kMostKept)) list.erase(end - 1);
}

// Calls `take(query, candidate)`, one at a time. The order does not matter to `add`.
void search_all(const CandidateIndex& index, const CandidateIndex& queries, Call& call,
                const std::function<bool(std::uint32_t query)>& wanted,
                const std::function<bool(std::uint32_t query, std::uint32_t shape)>& eligible,
                const std::function<void(std::uint32_t query, const Candidate&)>& take) {
  std::mutex mutex;
  share_out(queries.size(), call.threads(), [&](std::size_t number) {
    const auto query = static_cast<std::uint32_t>(number);
    call.report({"models searched", query, queries.size()});
    if (!wanted(query)) return;
    const std::vector<Candidate> found =
        index.near(queries, query, [&](std::uint32_t shape) { return eligible(query, shape); });
    const std::lock_guard lock(mutex);
    for (const Candidate& candidate : found) take(query, candidate);
  });
}

// A noisy copy may find its original and yet not be found by it, so each find counts both ways.
Candidate reversed(std::uint32_t query, const Candidate& found) {
  return {query, found.relation, found.dissimilarity};
}

Candidates within(const CandidateIndex& index, const std::function<bool(std::uint32_t)>& wanted,
                  Call& call) {
  Candidates lists(index.size());
  search_all(
      index, index, call, wanted,
      [&](std::uint32_t query, std::uint32_t shape) { return shape < query && wanted(shape); },
      [&](std::uint32_t query, const Candidate& found) {
        if (!wanted(found.shape)) return;
        add(lists[std::max(query, found.shape)],
            found.shape < query ? found : reversed(query, found));
      });
  return lists;
}

}  // namespace

Candidates candidates_within(const ShapeSet& set, const DuplicateRequest& request, Call& call) {
  if (set.shapes.empty()) return {};
  const CandidateIndex index(set, request, call);
  return within(
      index, [](std::uint32_t) { return true; }, call);
}

CrossCandidates candidates_across(const ShapeSet& first, const ShapeSet& second,
                                  const DuplicateRequest& request, Call& call) {
  CrossCandidates lists{Candidates(first.shapes.size()), Candidates(second.shapes.size()),
                        Candidates(first.shapes.size())};
  if (first.shapes.empty() || second.shapes.empty()) return lists;
  const CandidateIndex first_index(first, request, call);
  const CandidateIndex second_index(second, request, call);
  const auto search = [&](const CandidateIndex& index, const CandidateIndex& queries,
                          Candidates& forth, Candidates& back) {
    search_all(
        index, queries, call, [](std::uint32_t) { return true; },
        [](std::uint32_t, std::uint32_t) { return true; },
        [&](std::uint32_t query, const Candidate& found) {
          add(forth[query], found);
          add(back[found.shape], reversed(query, found));
        });
  };
  search(second_index, first_index, lists.of_first, lists.of_second);
  search(first_index, second_index, lists.of_second, lists.of_first);
  lists.within_first = within(
      first_index, [&](std::uint32_t shape) { return !lists.of_first[shape].empty(); }, call);
  return lists;
}

}  // namespace shapedex::duplicates
