#include "host/search/reranker.h"

#include <algorithm>

#include "host/runtime/workers.h"

namespace shapedex {
namespace {

using kernels::Hit;

std::vector<Slot> distinct_slots(const ModelList& models, const Groups& shapes) {
  std::vector<Slot> slots;
  for (std::size_t shape = 0; shape < shapes.size(); ++shape)
    slots.push_back(models.slots[shapes.members(shape)[0]]);
  return slots;
}

void keep_within(std::vector<Hit>& hits, std::size_t k, float radius) {
  std::erase_if(hits, [&](const Hit& hit) { return hit.distance > radius; });
  kernels::keep_nearest(hits, k);
}

// The first `k` models of some shapes, which come nearest first.
std::vector<Hit> models_of(std::span<const Hit> nearest, const Groups& shapes, std::size_t k) {
  std::vector<Hit> hits;
  for (const auto [distance, shape] : nearest) {
    if (hits.size() >= k && distance > hits.back().distance) break;
    const auto members = shapes.members(shape);
    for (const std::uint32_t model : members.first(std::min(k, members.size())))
      hits.push_back({distance, model});
  }
  kernels::keep_nearest(hits, k);
  return hits;
}

}  // namespace

Reranker::Reranker(const Columns& columns, bool approximate)
    : models_(columns.models),
      graph_(
          models_.slots,
          [this](std::span<const std::uint32_t> some, std::size_t k, const HitSink& sink,
                 Call& call) { find_lists(some, k, sink, call); },
          columns.engine),
      shape_slots_(distinct_slots(models_, graph_.shapes())),
      finder_(columns.with(columns.metric(), {models_.segments, shape_slots_})),
      approximate_(approximate) {}

void Reranker::find_lists(std::span<const std::uint32_t> shapes, std::size_t k, const HitSink& sink,
                          Call& call) const {
  const ModelList& all = finder_.columns().models;
  Probing probing;
  if (approximate_) {
    // Each neighbour that is missed changes a few rankings.
    constexpr double kListRecall = 0.995;
    const auto measure = [&](bool is_mutual) {
      return finder_.measure(all, {k, true, is_mutual, 1, kListRecall}, call);
    };
    // Links are found a few at a time and must not depend on which, so they cannot be mutual.
    probing = k > Region::kLinks + 1 ? measure(finder_.columns().distance->is_symmetric())
                                     : for_links_.get(call, [&] { return measure(false); });
  }
  const std::vector<Slot> slots = slots_at(all, shapes);
  // The very same list lets a search use the symmetry.
  finder_.find(shapes.size() == all.size() ? all : ModelList{all.segments, slots}, k, kAnyDistance,
               sink, call, probing);
}

std::size_t Reranker::band_rows(const Call& call) {
  return std::min<std::size_t>(call.memory() / 16 / NeighborGraph::kDiffusionBytes, 8192);
}

std::vector<std::vector<Hit>> Reranker::plain_hits(ModelList rows, std::size_t k, float radius,
                                                   Call& call, Probing probing) const {
  std::vector<std::vector<Hit>> lists;
  finder_.find(rows, k, radius, collect_into(lists), call, probing);
  return lists;
}

std::vector<Diffusion> Reranker::diffuse(ModelList rows, Range band, Call& call,
                                         Probing probing) const {
  if (is_same_list(rows, models_)) return graph_.diffuse_from_models(band, call);
  const ModelList queries = part_of(rows, band);
  return graph_.diffuse_from_outsiders(
      plain_hits(queries, Region::kSeeds + 1, kAnyDistance, call, probing),
      [&](std::size_t query, std::span<const std::uint32_t> some) {
        return finder_.distances(part_of(queries, {query, query + 1}), some, call);
      },
      call);
}

// No discount raises a distance, so the result lies among the discounted shapes and the `k` plain
// nearest within the radius, which `known` holds.
std::vector<Hit> Reranker::nearest_shapes(ModelList row, const Diffusion& diffusion,
                                          std::vector<Hit> known, std::size_t k, float radius,
                                          Call& call) const {
  if (known.size() < diffusion.nearest.size()) known = diffusion.nearest;
  if (known.empty()) return known;
  const float least_unknown = known.back().distance;
  const std::vector<Discount>& discounts = diffusion.discounts;
  std::vector<bool> is_known(discounts.size());
  for (Hit& hit : known) {
    const auto found =
        std::partition_point(discounts.begin(), discounts.end(),
                             [&](const Discount& d) { return d.shape < hit.column; });
    if (found == discounts.end() || found->shape != hit.column) continue;
    hit.distance *= found->factor;
    is_known[found - discounts.begin()] = true;
  }
  keep_within(known, k, radius);

  const float limit = known.size() == k ? known.back().distance : radius;
  std::vector<std::uint32_t> hopeful;
  std::vector<float> factors;
  for (std::size_t i = 0; i < discounts.size(); ++i) {
    if (is_known[i] || least_unknown * discounts[i].factor > limit) continue;
    hopeful.push_back(discounts[i].shape);
    factors.push_back(discounts[i].factor);
  }
  const std::vector<float> distances = finder_.distances(row, hopeful, call);
  for (std::size_t i = 0; i < hopeful.size(); ++i)
    known.push_back({distances[i] * factors[i], hopeful[i]});
  keep_within(known, k, radius);
  return known;
}

void Reranker::find(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                    Call& call) const {
  k = std::clamp<std::size_t>(models_.size(), 1, k);
  const std::size_t band_size =
      std::clamp<std::size_t>(call.memory() / 16 / (k * sizeof(Hit)), 1, band_rows(call));
  const bool searches_rows = k > Region::kSeeds || !is_same_list(rows, models_);
  const Probing probing = approximate_ && searches_rows
                              ? finder_.probing_for(rows, std::max(k, Region::kSeeds + 1), call)
                              : Probing();
  for (const Range band : pieces({0, rows.size()}, band_size)) {
    const std::vector<Diffusion> diffusions = diffuse(rows, band, call, probing);
    std::vector<std::vector<Hit>> hits(band.size());
    if (k > Region::kSeeds) hits = plain_hits(part_of(rows, band), k, radius, call, probing);
    share_out(band.size(), call.threads(), [&](std::size_t i) {
      hits[i] = nearest_shapes(part_of(rows, {band.begin + i, band.begin + i + 1}), diffusions[i],
                               std::move(hits[i]), k, radius, call);
      call.report({"queries", band.begin + i, rows.size()});
    });
    for (std::size_t i = 0; i < band.size(); ++i)
      sink(band.begin + i, models_of(hits[i], graph_.shapes(), k));
  }
}

void Reranker::find_discounted(ModelList rows, Range some, const PairTest& is_wanted,
                               const HitSink& sink, Call& call) const {
  for (const Range band : pieces(some, band_rows(call))) {
    const std::vector<Diffusion> diffusions = diffuse(rows, band, call);
    std::vector<std::vector<Hit>> hits(band.size());
    share_out(band.size(), call.threads(), [&](std::size_t i) {
      const std::size_t row = band.begin + i;
      std::vector<std::uint32_t> shapes;
      for (const Discount& discount : diffusions[i].discounts) {
        for (const std::uint32_t model : graph_.shapes().members(discount.shape)) {
          if (!is_wanted(row, model)) continue;
          hits[i].push_back({discount.factor, model});
          shapes.push_back(discount.shape);
        }
      }
      const std::vector<float> plain =
          finder_.distances(part_of(rows, {row, row + 1}), shapes, call);
      for (std::size_t hit = 0; hit < plain.size(); ++hit) hits[i][hit].distance *= plain[hit];
      call.report({"queries", row, rows.size()});
    });
    for (std::size_t i = 0; i < band.size(); ++i) sink(band.begin + i, hits[i]);
  }
}

}  // namespace shapedex
