// Diffusion from one query over the neighbour graph around it: the manifold ranking of Zhou et al.
// 2004, with the local scales of Zelnik-Manor and Perona 2004, on a region that grows where the
// flow leaves it. Numbers in, numbers out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/backend.h"

namespace shapedex {

/// What a shape's distance from a query is multiplied by: more than 0, and at most 1.
struct Discount {
  std::uint32_t shape;
  float factor;
};

class Region {
 public:
  /// How many of its nearest shapes a query starts from, and how many of them a shape is linked to.
  static constexpr std::size_t kSeeds = 48;
  static constexpr std::size_t kLinks = 16;
  /// Shapes that join at each of the steps after the seeds.
  static constexpr std::size_t kGrowth = 64;
  static constexpr std::size_t kSteps = 3;
  static constexpr std::size_t kMostMembers = 1 + kSeeds + kSteps * kGrowth;
  /// About the most memory that one takes.
  static constexpr std::size_t kBytes = kMostMembers * kLinks * 64;

  /// The number of a query that is none of the shapes.
  static constexpr std::uint32_t kOutsider = UINT32_MAX;

  /// `nearest` leaves the query out.
  Region(std::uint32_t query, std::span<const kernels::Hit> nearest);

  /// The shapes that are to join next; none once the region is whole.
  [[nodiscard]] std::span<const std::uint32_t> wanted() const { return wanted_; }
  /// Takes in the wanted shapes, and diffuses. `lists[shape]` has a shape's nearest. An outsider is
  /// in no list, and needs its distance to each wanted shape to take its place there.
  void grow(std::span<const std::vector<kernels::Hit>> lists, std::span<const float> from_outsider);

  /// Of every member but the query, by shape.
  [[nodiscard]] std::vector<Discount> discounts() const;

 private:
  static constexpr std::uint32_t kNoMember = UINT32_MAX;

  // A member, or a shape that one links to.
  struct Node {
    std::uint32_t shape;
    std::uint32_t member = kNoMember;
  };
  struct Link {
    std::uint32_t node;
    float distance;
    float weight = 0;  // Final once both ends are members, and until then a guess.
    bool is_inside = false;
  };
  struct Member {
    std::uint32_t node;
    float scale;
    std::vector<Link> links;
  };

  std::uint32_t node_of(std::uint32_t shape);
  void admit(std::uint32_t shape, std::span<const kernels::Hit> nearest);
  void weigh_links();
  void diffuse();
  void choose_wanted();

  std::unordered_map<std::uint32_t, std::uint32_t> nodes_by_shape_;
  std::vector<Node> nodes_;
  std::vector<Member> members_;  // The query first.
  std::vector<double> degrees_;
  std::vector<double> flow_;
  std::vector<std::uint32_t> wanted_;
  std::size_t steps_ = 0;
};

}  // namespace shapedex
