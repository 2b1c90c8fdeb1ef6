#include "host/search/index_searcher.h"

#include <algorithm>
#include <cmath>

#include "host/io/sequences.h"

namespace shapedex {
namespace {

// From so many on, queries repay trying every model against the globs, and any shorter list.
constexpr std::size_t kManyQueries = 64;

void check_filter(const Filter& filter) {
  if (filter.size_within && !(*filter.size_within >= 0))
    throw UsageError("a share of a size must be 0 or more");
  if (filter.fits && !std::ranges::all_of(*filter.fits, [](double side) { return side > 0; }))
    throw UsageError("the sides of a box to fit in must be more than 0");
}

}  // namespace

// The entries that a search compares.
struct IndexSearcher::Candidates {
  std::vector<std::uint32_t> entries;
  std::vector<Slot> slots{};
  std::unique_ptr<ListSearcher> own{};  // Null if they are the whole index.
};

struct IndexSearcher::Restriction {
  Filter filter;
  ModelFilter models;
  std::array<Lazy<Candidates>, 4> candidates{};  // By folding, and by whether queries are many.
};

// The queries whose lists are held at one time.
class IndexSearcher::Round {
 public:
  Round(const IndexSearcher& index, const Candidates& candidates, const Sieve::Rules& rules,
        const Queries& queries, bool approximate, Call& call)
      : index_(index),
        candidates_(candidates),
        rules_(rules),
        queries_(queries),
        rows_(part_of(queries.list, queries.range)),
        approximate_(approximate),
        call_(call),
        lists_(rows_.size()) {
    const bool needs_sizes = rules.size_within || rules.listing.entries() > rules.listing.size();
    for (std::size_t row = queries.range.begin; row < queries.range.end; ++row) {
      sieves_.emplace_back(rules, needs_sizes ? queries.sizes_of(row) : QuerySizes(),
                           queries.are_own ? row : Sieve::kOutsider);
    }
  }

  Rankings run() && {
    if (!candidates_.entries.empty()) find_plain();
    if (index_.all_.columns().metric().rerank) add_discounted();
    return std::move(lists_);
  }

 private:
  [[nodiscard]] bool is_whole_index() const {
    return is_same_list(rows_, index_.all_.columns().models);
  }

  const ListSearcher& searcher() {
    if (candidates_.own) return *candidates_.own;
    const Columns& all = index_.all_.columns();
    if (!all.metric().rerank) return index_.all_;
    return index_.all_plain_.get(call_,
                                 [&] { return ListSearcher(index_.plain_columns(all.models)); });
  }

  // Under a shortlist, a tile's distances are not those of a search.
  [[nodiscard]] bool may_search_by_size() const {
    return rules_.size_within && !index_.all_.columns().metric().shortlist;
  }

  SizeSearch by_size(std::vector<std::uint32_t> rows) {
    return {index_.all_.columns(), candidates_.entries, index_.sides(call_), rows_, sieves_,
            std::move(rows)};
  }

  void find_plain() {
    std::vector<std::uint32_t> left = first_numbers(rows_.size());
    if (may_search_by_size()) {
      // A pair costs more there than in a search, which may also use each one twice.
      const double most_share = is_whole_index() ? 0.3 : 0.6;
      if (const SizeSearch search = by_size(left); search.work_share() < most_share)
        return search.run(rules_.k, lists_, call_);
    }
    std::size_t k = first_k();
    left = is_whole_index() ? find_for_whole_index(k) : find(rows_, left, k, approximate_);
    if (may_search_by_size() && !left.empty())
      return by_size(std::move(left)).run(rules_.k, lists_, call_);
    const SearchSummary once = call_.searched;
    while (!left.empty()) {
      k *= 8;
      const std::vector<Slot> slots = slots_at(rows_, left);
      left = find({rows_.segments, slots}, left, k, false);
    }
    call_.searched = once;
  }

  // Enough that few queries come short.
  [[nodiscard]] std::size_t first_k() const {
    const std::vector<std::uint32_t> sample = spaced_sample(candidates_.entries);
    double tried = 1;
    double passed = 1;
    for (std::size_t row = 0; row < sieves_.size(); row += 1 + sieves_.size() / 16) {
      tried += static_cast<double>(sample.size());
      passed += static_cast<double>(std::ranges::count_if(
          sample, [&](std::uint32_t entry) { return sieves_[row].passes(entry); }));
    }
    const double share = passed / tried;
    const double wanted = static_cast<double>(rules_.k) * (rules_.copies != nullptr ? 2 : 1);
    const double margin = 1 + 3 * std::sqrt((1 - share) * wanted);
    return static_cast<std::size_t>(std::ceil((wanted + margin) / share));
  }

  // The candidates are searched among themselves, which uses each pair twice, and then the rest.
  std::vector<std::uint32_t> find_for_whole_index(std::size_t k) {
    std::vector<std::uint32_t> left =
        find(searcher().columns().models, candidates_.entries, k, approximate_);
    std::vector<std::uint32_t> others;
    std::ranges::set_difference(first_numbers(rows_.size()), candidates_.entries,
                                std::back_inserter(others));
    if (others.empty()) return left;
    const std::vector<Slot> slots = slots_at(rows_, others);
    std::ranges::copy(find({rows_.segments, slots}, others, k, approximate_),
                      std::back_inserter(left));
    return left;
  }

  // `some` are these rows. Returns those for which a greater k might find more.
  std::vector<std::uint32_t> find(ModelList some, std::span<const std::uint32_t> rows,
                                  std::size_t k, bool approximate) {
    std::vector<std::uint32_t> left;
    std::vector<kernels::Hit> hits;
    const auto take = [&](std::size_t i, std::span<const Neighbor> found) {
      hits.clear();
      for (const auto [distance, column] : found)
        hits.push_back({distance, candidates_.entries[column]});
      sieves_[rows[i]].sift(hits);
      lists_[rows[i]] = hits;
      if (hits.size() < rules_.k && found.size() == k && k < candidates_.entries.size())
        left.push_back(rows[i]);
    };
    searcher().search(some, {k, rules_.radius, approximate}, take, call_);
    return left;
  }

  // No discount raises a distance, so the result lies among the plain nearest and the discounted.
  // Diffusion still runs over the whole index, so that a filter changes no distance.
  void add_discounted() {
    const std::size_t first = queries_.range.begin;
    const auto is_wanted = [&](std::size_t row, std::uint32_t entry) {
      return sieves_[row - first].passes(entry);
    };
    const auto take = [&](std::size_t row, std::span<const kernels::Hit> discounted) {
      std::vector<kernels::Hit> hits(discounted.begin(), discounted.end());
      for (const kernels::Hit& plain : lists_[row - first]) {
        if (std::ranges::count(discounted, plain.column, &kernels::Hit::column) == 0)
          hits.push_back(plain);
      }
      sieves_[row - first].sift(hits);
      lists_[row - first] = hits;
    };
    index_.all_.find_discounted(queries_.list, queries_.range, approximate_, is_wanted, take,
                                call_);
  }

  const IndexSearcher& index_;
  const Candidates& candidates_;
  const Sieve::Rules& rules_;
  const Queries& queries_;
  ModelList rows_;
  bool approximate_;
  Call& call_;
  std::vector<Sieve> sieves_;
  Rankings lists_;
};

IndexSearcher::IndexSearcher(const Snapshot& snapshot, const Metric& metric, const Call& call)
    : snapshot_(&snapshot), all_({*snapshot.encoder, metric, snapshot.entries(), call}) {}

void IndexSearcher::search(const Queries& queries, const Nearest& nearest, const NeighborSink& sink,
                           Call& call) const {
  const Listing& listing = *snapshot_->listing;
  if (nearest.filter == Filter() && !nearest.fold_copies && listing.entries() == listing.size() &&
      queries.range.size() == queries.list.size())
    return all_.search(queries.list, nearest, sink, call, queries.are_own);
  check_nearest(nearest);
  const std::shared_ptr<const Restriction> restriction = restriction_for(nearest.filter);
  const Sieve::Rules rules{listing,
                           restriction->models,
                           nearest.filter.size_within,
                           all_.columns().metric().assumed_metres_per_unit,
                           nearest.fold_copies ? &copies() : nullptr,
                           std::clamp<std::size_t>(listing.entries(), 1, nearest.k),
                           nearest.radius};
  const Candidates& some =
      candidates(*restriction, nearest.fold_copies, queries.range.size() >= kManyQueries, call);
  const std::size_t row_bytes = rules.k * sizeof(kernels::Hit) + sizeof(Sieve) + 64;
  std::vector<Neighbor> neighbors;
  for (const Range range : pieces(queries.range, 1 + call.memory() / 4 / row_bytes)) {
    Queries asked = queries;
    asked.range = range;
    const Rankings lists = Round(*this, some, rules, asked, nearest.approximate, call).run();
    for (std::size_t row = range.begin; row < range.end; ++row) {
      neighbors.clear();
      for (const auto [distance, entry] : lists[row - range.begin])
        neighbors.push_back({distance, entry});
      sink(row, neighbors);
    }
  }
}

std::shared_ptr<const IndexSearcher::Restriction> IndexSearcher::restriction_for(
    const Filter& filter) const {
  if (const std::lock_guard lock(mutex_); last_ && last_->filter == filter) return last_;
  check_filter(filter);
  std::shared_ptr<const Restriction> made(new Restriction{
      // NOLINT(modernize-make-shared)
      filter,
      {*snapshot_, filter, all_.columns().metric().assumed_metres_per_unit}});
  const std::lock_guard lock(mutex_);
  return last_ = made;
}

const IndexSearcher::Candidates& IndexSearcher::candidates(const Restriction& restriction,
                                                           bool folds, bool has_many_queries,
                                                           Call& call) const {
  return restriction.candidates[(folds ? 2 : 0) + (has_many_queries ? 1 : 0)].get(call, [&] {
    Candidates some{restriction.models.entries(has_many_queries)};
    if (folds) {
      // The first that passes is listed, or the second if the first is the query itself.
      std::vector<std::uint8_t> kept(copies().size());
      std::erase_if(some.entries, [&](std::uint32_t entry) {
        const std::uint32_t group = copies().group_of(entry);
        if (copies().members(group).size() <= 2) return false;
        if (kept[group] == 2 || !restriction.models.passes(entry)) return true;
        ++kept[group];
        return false;
      });
    }
    // What is kept of the whole index is ready, so a few queries need a much shorter list to gain.
    const ModelList all = all_.columns().models;
    const bool is_shorter =
        some.entries.size() * (has_many_queries || all_.columns().metric().shortlist ? 1 : 4) <
        all.size();
    if (!is_shorter) return Candidates{first_numbers(all.size())};
    some.slots = slots_at(all, some.entries);
    some.own = std::make_unique<ListSearcher>(plain_columns({all.segments, some.slots}));
    return some;
  });
}

Columns IndexSearcher::plain_columns(ModelList models) const {
  Metric plain = all_.columns().metric();
  plain.rerank = false;
  return all_.columns().with(plain, models);
}

const Groups& IndexSearcher::copies() const {
  std::call_once(copies_found_, [this] { copies_ = exact_copies(*snapshot_); });
  return *copies_;
}

std::span<const BoxSides> IndexSearcher::sides(Call& call) const {
  return sides_.get(call, [&] {
    std::vector<BoxSides> all(snapshot_->listing->entries());
    std::ranges::transform(snapshot_->listing->sizes(), all.begin(), [&](const Size& size) {
      return sides_of(size, all_.columns().metric().assumed_metres_per_unit);
    });
    snapshot_->listing->require_readable();
    return all;
  });
}

std::vector<std::uint32_t> IndexSearcher::passing(const Filter& filter) const {
  return restriction_for(filter)->models.entries(true);
}

std::vector<std::uint32_t> IndexSearcher::copies_of(std::uint32_t entry,
                                                    const Filter& filter) const {
  const std::span<const std::uint32_t> all = copies().members(copies().group_of(entry));
  std::vector<std::uint32_t> found(all.begin(), all.end());
  if (filter == Filter()) return found;
  const std::shared_ptr<const Restriction> restriction = restriction_for(filter);
  std::erase_if(found, [&](std::uint32_t copy) { return !restriction->models.passes(copy); });
  return found;
}

}  // namespace shapedex
