#include "host/search/neighbor_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/runtime/workers.h"

namespace shapedex {

using kernels::Hit;

NeighborGraph::NeighborGraph(std::span<const std::uint64_t> identities, ListSearch search,
                             Call& call)
    : shapes_(identities), search_(std::move(search)), call_(&call), lists_(shapes_.size()) {}

void NeighborGraph::find_lists(std::vector<std::uint32_t> shapes, std::size_t length) {
  length = std::min(length, lists_.size() - 1);
  std::erase_if(shapes, [&](std::uint32_t shape) { return lists_[shape].size() >= length; });
  if (shapes.empty()) return;
  std::sort(shapes.begin(), shapes.end());
  shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
  list_bytes_ += shapes.size() * length * sizeof(Hit);
  require_memory(list_bytes_, "re-ranking", *call_);
  search_(shapes, length + 1, [&](std::size_t row, std::span<const Hit> hits) {
    std::vector<Hit> list;
    list.reserve(length);
    for (const Hit& hit : hits) {
      if (hit.column != shapes[row] && list.size() < length) list.push_back(hit);
    }
    lists_[shapes[row]] = std::move(list);
  });
}

std::vector<Hit> NeighborGraph::with_itself(std::uint32_t shape) const {
  std::vector<Hit> hits = lists_[shape];
  const Hit itself{0, shape};
  hits.insert(std::upper_bound(hits.begin(), hits.end(), itself), itself);
  return hits;
}

std::vector<Diffusion> NeighborGraph::diffuse_from_models(Range models) {
  if (!std::exchange(is_whole_, true)) {
    std::vector<std::uint32_t> all(lists_.size());
    std::iota(all.begin(), all.end(), 0);
    find_lists(std::move(all), Region::kSeeds);
  }
  std::vector<Diffusion> results(models.size());
  share_out(models.size(), call_->threads(), [&](std::size_t i) {
    const std::uint32_t shape = shapes_.group_of(models.begin + i);
    Region region(shape, lists_[shape]);
    while (!region.wanted().empty()) region.grow(lists_, {});
    results[i] = {with_itself(shape), region.discounts()};
    call_->report({"queries", models.begin + i, shapes_.items()});
  });
  return results;
}

std::vector<Diffusion> NeighborGraph::diffuse_from_outsiders(
    std::span<const std::vector<Hit>> nearest, const Measure& measure) {
  // A copy of one of the shapes is that shape.
  const auto is_copy = [&](std::size_t query) {
    return !nearest[query].empty() && nearest[query][0].distance == 0;
  };
  std::vector<Diffusion> results;
  // Many regions grow in step, so that one pass over the collection serves them all.
  for (const Range band : pieces({0, nearest.size()}, call_->memory() / 8 / Region::kBytes)) {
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
      find_lists(std::move(wanted), Region::kLinks);
      share_out(band.size(), call_->threads(), [&](std::size_t i) {
        const std::size_t query = band.begin + i;
        if (regions[i].wanted().empty()) return;
        regions[i].grow(
            lists_, is_copy(query) ? std::vector<float>() : measure(query, regions[i].wanted()));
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
