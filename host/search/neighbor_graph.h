// The nearest neighbours of a collection's shapes, found when first needed, and diffusion over
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/search/finder.h"
#include "host/search/groups.h"
#include "host/search/region.h"

namespace shapedex {

/// What diffusion found for one query.
struct Diffusion {
  /// Its nearest shapes by plain distance, with its own if it has one.
  std::vector<kernels::Hit> nearest;
  std::vector<Discount> discounts;
};

/// Copies of a model are one shape here, or they would fill each other's lists. Several calls may
/// use it at once.
class NeighborGraph {
 public:
  /// Finds the `k` nearest shapes to each of some shapes, itself included.
  using ListSearch = std::function<void(std::span<const std::uint32_t> shapes, std::size_t k,
                                        const HitSink&, Call&)>;
  /// From one outsider to some shapes. It is called from several threads at once.
  using Measure =
      std::function<std::vector<float>(std::size_t query, std::span<const std::uint32_t> shapes)>;

  /// Models with equal `identities` are copies.
  NeighborGraph(std::span<const std::uint64_t> identities, ListSearch search, const Engine& engine);

  /// The models of each shape.
  [[nodiscard]] const Groups& shapes() const { return shapes_; }

  /// For some of the collection's own models. The first call finds the whole graph.
  std::vector<Diffusion> diffuse_from_models(Range models, Call& call) const;
  /// For other queries, given each one's Region::kSeeds + 1 nearest shapes. It finds only the lists
  /// that their regions reach.
  std::vector<Diffusion> diffuse_from_outsiders(std::span<const std::vector<kernels::Hit>> nearest,
                                                const Measure& measure, Call& call) const;
  /// Finds every list that those may need.
  void prepare_for_outsiders(Call& call) const;

  /// Re-ranks one query's plain distances to some of the models.
  void apply(const Diffusion& diffusion, Range models, std::span<float> distances) const;

  /// What one query's Diffusion takes.
  static constexpr std::size_t kDiffusionBytes = 8 * (Region::kMostMembers + Region::kSeeds + 16);

 private:
  using Lists = std::vector<std::vector<kernels::Hit>>;

  [[nodiscard]] Lists find_lists(std::span<const std::uint32_t> shapes, std::size_t length,
                                 Call& call) const;
  void add_links(std::vector<std::uint32_t> shapes, Call& call) const;

  Groups shapes_;
  ListSearch search_;
  mutable Reservation memory_;
  // Outsiders do not use the long lists, since an approximate search may start a longer list
  // differently, and answers would depend on what was asked before.
  Lazy<Lists> seeds_;
  mutable std::mutex links_mutex_;
  mutable Lists links_;  // Each is empty until it is found, and never changes after that.
};

}  // namespace shapedex
