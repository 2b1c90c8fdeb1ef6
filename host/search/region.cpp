#include "host/search/region.h"

#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <cmath>

namespace shapedex {
namespace {

using kernels::Hit;

// These were chosen on half of the classes of the Princeton Shape Benchmark's training set. Scores
// are flat around each.
constexpr std::size_t kScaleNeighbors = 6;
constexpr std::size_t kSharedNeighbors = 8;
constexpr float kSharpness = 11;
constexpr float kLeastRatio = 0.6F;  // Keeps near copies from holding on to all of the flow.
constexpr float kLeastOverlap = 0.02F;
constexpr double kPersistence = 0.95;
constexpr double kDegreePower = 0.25;
constexpr double kFaintFlow = 1e-3;  // As a share of the query's. Less hardly moves a distance.

// A neighbour this much nearer than the last is a copy, and says nothing of how densely shapes lie.
constexpr float kCopyShare = 0.25F;
// Where all of a shape's neighbours are copies, this share of the query's scale stands in.
constexpr float kLeastScaleShare = 0.7F;

float scale_of(std::span<const Hit> nearest) {
  float sum = 0;
  std::size_t count = 0;
  for (const Hit& hit : nearest) {
    if (hit.distance < kCopyShare * nearest.back().distance) continue;
    sum += hit.distance;
    if (++count == kScaleNeighbors) break;
  }
  return sum > 0 ? sum / static_cast<float>(count) : std::numeric_limits<float>::min();
}

float affinity(float distance, float scale, float other_scale) {
  const float ratio = distance / (std::sqrt(scale) * std::sqrt(other_scale));
  return std::exp(kSharpness * (1 - std::max(ratio, kLeastRatio)));
}

}  // namespace

Region::Region(std::uint32_t query, std::span<const Hit> nearest) {
  admit(query, nearest);
  for (const Hit& hit : nearest.first(std::min(kSeeds, nearest.size())))
    wanted_.push_back(hit.column);
}

std::uint32_t Region::node_of(std::uint32_t shape) {
  const auto [entry, is_new] = nodes_by_shape_.try_emplace(shape, nodes_.size());
  if (is_new) nodes_.push_back({shape});
  return entry->second;
}

void Region::admit(std::uint32_t shape, std::span<const Hit> nearest) {
  nearest = nearest.first(std::min(kLinks, nearest.size()));
  Member member{node_of(shape), scale_of(nearest), {}};
  if (!members_.empty())
    member.scale = std::max(member.scale, kLeastScaleShare * members_[0].scale);
  member.links.reserve(nearest.size());
  for (const auto [distance, other] : nearest)
    member.links.push_back(
        {node_of(other), distance, affinity(distance, member.scale, member.scale)});
  nodes_[member.node].member = members_.size();
  members_.push_back(std::move(member));
}

void Region::grow(std::span<const std::vector<Hit>> lists, std::span<const float> from_outsider) {
  std::vector<Hit> nearest;
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    nearest = lists[wanted_[i]];
    if (!from_outsider.empty()) {
      const Hit outsider{from_outsider[i], kOutsider};
      nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), outsider), outsider);
    }
    admit(wanted_[i], nearest);
  }
  wanted_.clear();
  weigh_links();
  diffuse();
  if (steps_++ < kSteps) choose_wanted();
}

// A link between classes seldom has neighbours that both ends share, so it is weighted by the
// cosine of the two lists, in which a shape counts for less the later it comes.
void Region::weigh_links() {
  const auto visit_shares = [](const Member& member, const auto& visit) {
    visit(member.node, 1.0F);
    for (std::size_t i = 0; i < std::min(kSharedNeighbors, member.links.size()); ++i)
      visit(member.links[i].node,
            static_cast<float>(kSharedNeighbors - i) / (kSharedNeighbors + 1));
  };
  std::vector<float> shares(nodes_.size());
  for (Member& member : members_) {
    float whole = 0;
    visit_shares(member, [&](std::uint32_t node, float share) {
      shares[node] = share;
      whole += share * share;
    });
    for (Link& link : member.links) {
      if (link.is_inside || nodes_[link.node].member == kNoMember) continue;
      const Member& other = members_[nodes_[link.node].member];
      float overlap = 0;
      visit_shares(other,
                   [&](std::uint32_t node, float share) { overlap += share * shares[node]; });
      link.weight =
          affinity(link.distance, member.scale, other.scale) * (overlap / whole + kLeastOverlap);
      link.is_inside = true;
    }
    visit_shares(member, [&](std::uint32_t node, float) { shares[node] = 0; });
  }
}

// Solves (D - aW) flow = query, where W has half of each link both ways and a loop of weight 1 at
// each member, and D has its row sums.
void Region::diffuse() {
  const auto size = static_cast<int>(members_.size());
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(members_.size() * (kLinks + 1));
  degrees_.assign(size, 1);
  for (int from = 0; from < size; ++from) {
    for (const Link& link : members_[from].links) {
      if (!link.is_inside) continue;
      const auto to = static_cast<int>(nodes_[link.node].member);
      const double half = link.weight / 2;
      degrees_[from] += half;
      degrees_[to] += half;
      entries.emplace_back(std::max(from, to), std::min(from, to), -kPersistence * half);
    }
  }
  for (int i = 0; i < size; ++i) entries.emplace_back(i, i, degrees_[i] - kPersistence);
  Eigen::SparseMatrix<double> lower(size, size);
  lower.setFromTriplets(entries.begin(), entries.end());

  Eigen::ConjugateGradient<Eigen::SparseMatrix<double>> solver(lower);
  solver.setTolerance(kFaintFlow / 100);
  flow_.resize(size);
  auto flow = Eigen::VectorXd::Map(flow_.data(), size);
  flow = solver.solveWithGuess(Eigen::VectorXd::Unit(size, 0), Eigen::VectorXd(flow));
}

void Region::choose_wanted() {
  std::vector<double> pulls(nodes_.size());
  for (std::size_t i = 0; i < members_.size(); ++i) {
    for (const Link& link : members_[i].links) {
      if (!link.is_inside) pulls[link.node] += flow_[i] * link.weight;
    }
  }
  std::vector<std::pair<double, std::uint32_t>> by_pull;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (pulls[node] > 0) by_pull.emplace_back(-pulls[node], nodes_[node].shape);
  }
  const std::size_t count = std::min(kGrowth, by_pull.size());
  std::partial_sort(by_pull.begin(), by_pull.begin() + static_cast<std::ptrdiff_t>(count),
                    by_pull.end());
  for (std::size_t i = 0; i < count; ++i) wanted_.push_back(by_pull[i].second);
}

std::vector<Discount> Region::discounts() const {
  std::vector<Discount> result;
  for (std::size_t i = 1; i < members_.size(); ++i) {
    const double share =
        std::max(flow_[i] / flow_[0], 0.0) * std::pow(degrees_[i] / degrees_[0], kDegreePower);
    result.push_back({nodes_[members_[i].node].shape,
                      static_cast<float>(1 / std::sqrt(1 + share / kFaintFlow))});
  }
  std::sort(result.begin(), result.end(),
            [](const Discount& a, const Discount& b) { return a.shape < b.shape; });
  return result;
}

}  // namespace shapedex
