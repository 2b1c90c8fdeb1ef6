#include "host/search/key_index.h"

// hnswlib's own SIMD is chosen at compile time and works on floats. The distance below is in
// integers, so it is the same on every processor, and halves the memory that a step reads.
#define NO_MANUAL_VECTORIZATION
#include <hnswlib/hnswlib.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/io/hash.h"
#include "host/runtime/workers.h"
#include "host/segments/model_list.h"

namespace shapedex {
namespace {

constexpr std::size_t kLinks = 12;
constexpr std::size_t kBuildEffort = 48;

// One graph built by several threads depends on their timing, so each thread builds its own.
constexpr std::size_t kMostShards = 8;
constexpr std::size_t kLeastShardSize = 1024;

}  // namespace

class KeySpace final : public hnswlib::SpaceInterface<std::int32_t> {
 public:
  explicit KeySpace(std::size_t width) : width_(width) {}

  std::size_t get_data_size() override { return width_ * sizeof(std::int16_t); }
  hnswlib::DISTFUNC<std::int32_t> get_dist_func() override { return squared_distance; }
  void* get_dist_func_param() override { return &width_; }

 private:
  static std::int32_t squared_distance(const void* a, const void* b, const void* width) {
    std::int32_t sum = 0;
    for (std::size_t i = 0; i < *static_cast<const std::size_t*>(width); ++i) {
      const auto difference = static_cast<std::int16_t>(static_cast<const std::int16_t*>(a)[i] -
                                                        static_cast<const std::int16_t*>(b)[i]);
      sum += difference * difference;
    }
    return sum;
  }

  std::size_t width_;
};

class KeyIndex::Shard {
 public:
  Shard(std::size_t width, std::size_t size)
      : space(width), graph(&space, size, kLinks, kBuildEffort) {}

  KeySpace space;
  hnswlib::HierarchicalNSW<std::int32_t> graph;
};

KeyIndex::KeyIndex(InvariantKey key, const ModelList& models, PageBudget& pages, Call& call)
    : key_(std::move(key)), memory_(call.engine()), width_((key_.size() + 7) / 8 * 8) {
  // Each point is held twice while the graphs are built; the rest is links, locks and labels.
  const std::uint64_t model_bytes = 2 * width_ * sizeof(std::int16_t) + 8 * kLinks + 160;
  constexpr std::uint64_t kShardBytes = 3 << 20;
  const std::size_t shards =
      std::clamp<std::size_t>(models.size() / kLeastShardSize, 1, kMostShards);
  memory_.add(models.size() * model_bytes + shards * kShardBytes, "the graphs of keys");

  std::vector<std::int16_t> points(models.size() * width_);
  std::vector<std::uint64_t> hashes(models.size());
  share_out(models.size(), call.threads(), [&](std::size_t model) {
    const Point point = point_of(models, model);
    std::copy(point.begin(), point.end(), &points[model * width_]);
    hashes[model] = short_hash(bytes_of(point));
    pages.after_reading(1, call);
    call.report({"keys", model, models.size()});
  });

  // Many equal points would link only to each other, and trap a search. Names that sort together
  // are often alike, so the hashes also deal the points out.
  const Groups& groups = equal_keys_.emplace(hashes);
  std::vector<std::uint32_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return hashes[groups.members(a)[0]] < hashes[groups.members(b)[0]];
  });
  const std::vector<Range> ranges = pieces({0, order.size()}, (order.size() + shards - 1) / shards);
  shards_.resize(ranges.size());
  points_.resize(groups.size());
  std::atomic<std::uint64_t> done = 0;
  share_out(ranges.size(), call.threads(), [&](std::size_t s) {
    shards_[s] = std::make_unique<Shard>(width_, ranges[s].size());
    for (const std::uint32_t group : std::span(order).subspan(ranges[s].begin, ranges[s].size())) {
      shards_[s]->graph.addPoint(&points[groups.members(group)[0] * width_], group);
      auto& graph = shards_[s]->graph;
      points_[group] = reinterpret_cast<const std::int16_t*>(
          graph.getDataByInternalId(graph.cur_element_count - 1));
      call.report({"keys linked", ++done, order.size()});
    }
  });
}

KeyIndex::~KeyIndex() = default;

// Scaled so that neither a difference nor a squared distance can overflow.
KeyIndex::Point KeyIndex::point_of(const ModelList& models, std::size_t model) const {
  const std::vector<float> key = key_.of(models, model);
  const double length = std::sqrt(std::inner_product(key.begin(), key.end(), key.begin(), 0.0));
  const double scale = (INT16_MAX >> 1) / std::max(key_.reach(), length);
  Point point(width_);
  for (std::size_t i = 0; i < key.size(); ++i)
    point[i] = static_cast<std::int16_t>(std::lround(key[i] * scale));
  return point;
}

KeyIndex::Point KeyIndex::indexed_point(std::size_t model) const {
  const std::int16_t* const values = points_[equal_keys_->group_of(model)];
  return {values, values + width_};
}

std::vector<std::uint32_t> KeyIndex::candidates(const Point& point, std::size_t count) const {
  std::vector<std::pair<std::int32_t, hnswlib::labeltype>> found;
  for (const auto& shard : shards_) {
    const std::size_t share = (count + shards_.size() - 1) / shards_.size();
    for (auto some = shard->graph.searchKnn(point.data(), share); !some.empty(); some.pop())
      found.push_back(some.top());
  }
  std::sort(found.begin(), found.end());
  std::vector<std::uint32_t> models;
  for (const auto& [distance, group] : found) {
    const auto members = equal_keys_->members(group);
    models.insert(models.end(), members.begin(),
                  members.begin() + static_cast<std::ptrdiff_t>(std::min(members.size(), count)));
    if (models.size() >= 2 * count) break;
  }
  return models;
}

}  // namespace shapedex
