#include "host/descriptor/distance.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/descriptor/l1_term.h"

namespace shapedex {
namespace {

void add_values(std::span<float> sums, std::span<const float> more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus());
}

void require_readable(const Tile& tile) {
  tile.rows.require_readable();
  tile.columns.require_readable();
}

}  // namespace

// In the recipe's order whatever the request's, since the order of a float sum shows in its bits.
std::vector<std::size_t> chosen_channels(const Recipe& recipe, const Metric& metric) {
  const std::vector<std::string> names = channel_names(recipe);
  for (const std::string& name : metric.channels) {
    if (std::ranges::count(names, name) > 0) continue;
    throw UsageError(
        fmt::format("the index has no channel '{}'; it has: {}", name, fmt::join(names, ", ")));
  }
  std::vector<std::size_t> chosen;
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (metric.channels.empty() || std::ranges::count(metric.channels, names[c]) > 0)
      chosen.push_back(c);
  }
  return chosen;
}

double doublings_of(const PoseRecord& pose, const Metric& metric) {
  const double unit =
      pose.metres_per_unit > 0 ? pose.metres_per_unit : metric.assumed_metres_per_unit;
  return std::clamp(std::log2(pose.radius * unit) + kSizeDoublings / 2, 0.0,
                    kSizeDoublings - 1 / kStepsPerDoubling);
}

bool is_left_handed(const PoseRecord& pose) {
  const auto& [a, b, c, d, e, f, g, h, i] = pose.axes;
  return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0;
}

std::vector<float> Term::of_pairs(const Tile& tile, std::span<const ModelPair> pairs) const {
  std::vector<float> values(pairs.size());
  for (std::size_t first = 0, end = 0; first < pairs.size(); first = end) {
    const std::size_t row = pairs[first].row;
    std::vector<Slot> slots;
    for (; end < pairs.size() && pairs[end].row == row; ++end)
      slots.push_back(tile.columns.slots[pairs[end].column]);
    fill({part_of(tile.rows, {row, row + 1}),
          {tile.columns.segments, slots},
          tile.call.cpu(),
          tile.call},
         std::span(values).subspan(first, slots.size()));
  }
  return values;
}

Distance::Distance(const Encoder& encoder, Metric metric) : metric_(std::move(metric)) {
  if (!(metric_.size_weight >= 0 && metric_.size_weight <= 1e6))
    throw UsageError("the size weight must be from 0 to 1e6");
  if (!(metric_.assumed_metres_per_unit > 0 && std::isfinite(metric_.assumed_metres_per_unit)))
    throw UsageError("the assumed unit must be a positive number of metres");
  for (const std::size_t c : chosen_channels(encoder.recipe(), metric_))
    channels_.push_back(&encoder.channel(c));
  const auto alone = std::ranges::find_if(channels_, &ChannelKind::stands_alone);
  if (metric_.channels.empty() && alone != channels_.end()) channels_ = {*alone};
  for (const ChannelKind* channel : channels_) channel->add_to(*this);
  if (metric_.size_weight > 0) term<L1Term>().add_size();
  if ((metric_.matching || metric_.shortlist) && ceiling() == 0) {
    throw UsageError(encoder.recipe().contexts
                         ? "a matching or a shortlist needs 'contexts' among the chosen channels"
                         : "a matching or a shortlist needs an index with shape contexts, such as "
                           "the preset 'shape-context' makes");
  }
}

Term::Costs Distance::costs() const {
  Term::Costs sum;
  double gpu_seconds = 0;
  for (const auto& term : terms_) {
    sum.model_bytes += term->costs().model_bytes;
    sum.pair_seconds += term->costs().pair_seconds;
    gpu_seconds += term->costs().pair_seconds / term->costs().gpu_cores;
  }
  if (gpu_seconds > 0) sum.gpu_cores = sum.pair_seconds / gpu_seconds;
  return sum;
}

bool Distance::is_symmetric() const {
  return !metric_.shortlist && std::ranges::all_of(terms_, &Term::is_symmetric);
}

float Distance::ceiling() const {
  float sum = 0;
  for (const auto& term : terms_) sum += term->ceiling();
  return sum;
}

void Distance::keep(const ModelList& columns, const Engine& engine) {
  for (const auto& term : terms_) term->keep(columns, engine);
}

void Distance::leave_device() const {
  for (const auto& term : terms_) term->leave_device();
}

void Distance::fill(const Tile& tile, std::span<float> out) const {
  bool is_first = true;
  for (const auto& term : terms_) {
    if (metric_.shortlist && term->ceiling() > 0) continue;
    std::vector<float> more(is_first ? 0 : out.size());
    term->fill(tile, std::exchange(is_first, false) ? out : more);
    add_values(out, more);
  }
  if (is_first) std::ranges::fill(out, 0);
  require_readable(tile);
}

std::vector<float> Distance::of_pairs(const Tile& tile, std::span<const ModelPair> pairs) const {
  std::vector<float> values(pairs.size());
  for (const auto& term : terms_) add_values(values, term->of_pairs(tile, pairs));
  require_readable(tile);
  return values;
}

std::optional<kernels::SearchResult> Distance::nearest_others(const Tile& tile, std::size_t k,
                                                              float radius) const {
  auto found = terms_.size() == 1 ? terms_[0]->nearest_others(tile, k, radius) : std::nullopt;
  require_readable(tile);
  return found;
}

kernels::SearchResult Distance::nearest(const Tile& tile, std::size_t k,
                                        std::span<const float> limits) const {
  if (auto found = terms_.size() == 1 ? terms_[0]->nearest(tile, k, limits) : std::nullopt) {
    require_readable(tile);
    return std::move(*found);
  }
  std::vector<float> values(tile.rows.size() * tile.columns.size());
  fill(tile, values);
  return nearest_in(values, k, limits);
}

kernels::SearchResult nearest_in(std::span<const float> tile, std::size_t k,
                                 std::span<const float> limits) {
  const std::size_t width = tile.size() / limits.size();
  kernels::SearchResult found{{}, tile.size()};
  std::vector<kernels::Hit> hits;
  for (std::size_t row = 0; row < limits.size(); ++row) {
    hits.clear();
    float limit = limits[row];
    const std::span values = tile.subspan(row * width, width);
    for (std::uint32_t column = 0; column < width; ++column) {
      if (!(values[column] <= limit)) continue;
      hits.push_back({values[column], column});
      if (hits.size() / 2 < k) continue;
      kernels::keep_nearest(hits, k);
      // A later column loses a tie.
      limit = std::nextafter(hits.back().distance, -1.0F);
    }
    kernels::keep_nearest(hits, k);
    found.hits.push_back(hits);
  }
  return found;
}

}  // namespace shapedex
