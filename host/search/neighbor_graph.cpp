#include "host/search/neighbor_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/io/sequences.h"
#include "host/runtime/workers.h"

namespace shapedex {

using kernels::Hit;

NeighborGraph::NeighborGraph(std::span<const std::uint64_t> identities, ListSearch search,
                             const Engine& engine)
    : shapes_(identities), search_(std::move(search)), memory_(engine), links_(shapes_.size()) {}

NeighborGraph::Lists NeighborGraph::find_lists(std::span<const std::uint32_t> shapes,
                                               std::size_t length, Call& call) const {
  length = std::min(length, shapes_.size() - 1);
  Lists lists(shapes.size());
  if (shapes.empty() || length == 0) return lists;
  // Refuses before the work, and holds nothing if that is cancelled.
  const std::uint64_t bytes = shapes.size() * length * sizeof(Hit);
  memory_.require(bytes, "re-ranking");
  const auto take = [&](std::size_t row, std::span<const Hit> hits) {
    lists[row].reserve(length);
    for (const Hit& hit : hits) {
      if (hit.column != shapes[row] && lists[row].size() < length) lists[row].push_back(hit);
    }
  };
  search_(shapes, length + 1, take, call);
  memory_.add(bytes);
  call.count(&SetUpCounts::neighbor_lists, shapes.size());
  return lists;
}

// Two calls may find one list at once, which costs less than making one of them wait.
void NeighborGraph::add_links(std::vector<std::uint32_t> shapes, Call& call) const {
  sort_unique(shapes);
  std::unique_lock lock(links_mutex_);
  std::erase_if(shapes, [&](std::uint32_t shape) { return !links_[shape].empty(); });
  lock.unlock();
  Lists found = find_lists(shapes, Region::kLinks, call);
  lock.lock();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (links_[shapes[i]].empty() && !found[i].empty()) links_[shapes[i]] = std::move(found[i]);
  }
}

void NeighborGraph::prepare_for_outsiders(Call& call) const {
  add_links(first_numbers(shapes_.size()), call);
}

std::vector<Diffusion> NeighborGraph::diffuse_from_models(Range models, Call& call) const {
  const Lists& lists = seeds_.get(
      call, [&] { return find_lists(first_numbers(shapes_.size()), Region::kSeeds, call); });
  std::vector<Diffusion> results(models.size());
  share_out(models.size(), call.threads(), [&](std::size_t i) {
    const std::uint32_t shape = shapes_.group_of(models.begin + i);
    Region region(shape, lists[shape]);
    while (!region.wanted().empty()) region.grow(lists, {});
    std::vector<Hit> nearest = lists[shape];
    const Hit itself{0, shape};
    nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), itself), itself);
    results[i] = {std::move(nearest), region.discounts()};
    call.report({"queries", models.begin + i, shapes_.items()});
  });
  return results;
}

std::vector<Diffusion> NeighborGraph::diffuse_from_outsiders(
    std::span<const std::vector<Hit>> nearest, const Measure& measure, Call& call) const {
  // A copy of one of the shapes is that shape.
  const auto is_copy = [&](std::size_t query) {
    return !nearest[query].empty() && nearest[query][0].distance == 0;
  };
  std::vector<Diffusion> results;
  // Many regions grow in step, so that one pass over the collection serves them all.
  for (const Range band : pieces({0, nearest.size()}, call.memory() / 8 / Region::kBytes)) {
    std::vector<Region> regions;
    for (std::size_t query = band.begin; query < band.end; ++query) {
      const std::span<const Hit> hits = nearest[query];
      regions.push_back(is_copy(query) ? Region(hits[0].column, hits.subspan(1))
                                       : Region(Region::kOutsider, hits));
      results.push_back({nearest[query], {}});
    }
    for (std::size_t step = 0; step <= Region::kSteps; ++step) {
      std::vector<std::uint32_t> wanted;
      for (const Region& region : regions)
        wanted.insert(wanted.end(), region.wanted().begin(), region.wanted().end());
      add_links(std::move(wanted), call);
      share_out(band.size(), call.threads(), [&](std::size_t i) {
        const std::size_t query = band.begin + i;
        if (regions[i].wanted().empty()) return;
        regions[i].grow(
            links_, is_copy(query) ? std::vector<float>() : measure(query, regions[i].wanted()));
      });
    }
    for (std::size_t i = 0; i < band.size(); ++i)
      results[band.begin + i].discounts = regions[i].discounts();
  }
  return results;
}

void NeighborGraph::apply(const Diffusion& diffusion, Range models,
                          std::span<float> distances) const {
  for (const auto [shape, factor] : diffusion.discounts) {
    const auto members = shapes_.members(shape);
    for (auto model = std::lower_bound(members.begin(), members.end(), models.begin);
         model != members.end() && *model < models.end; ++model) {
      distances[*model - models.begin] *= factor;
    }
  }
}

}  // namespace shapedex
