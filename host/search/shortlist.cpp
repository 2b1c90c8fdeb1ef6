#include "host/search/shortlist.h"

#include <cmath>

#include "host/search/finder.h"

namespace shapedex {

using kernels::Hit;

Columns shortlisting_columns(const Columns& columns) {
  const Recipe& recipe = columns.encoder->recipe();
  const Metric& metric = columns.metric();
  const Shortlist& shortlist = *metric.shortlist;
  if (!(shortlist.share >= 0 && shortlist.share <= 1) ||
      (shortlist.models == 0 && shortlist.share == 0)) {
    throw UsageError("a shortlist holds at least one model, or a share of them up to 100%");
  }
  if (metric.rerank)
    throw UsageError("re-ranking needs one distance for all pairs, so it takes no shortlist");
  if (std::ranges::count(shortlist.by, kContextsName) > 0)
    throw UsageError("a shortlist goes by channels or 'representatives', not by 'contexts'");
  Metric rough = metric;
  rough.shortlist.reset();
  rough.matching.reset();
  rough.channels = shortlist.by;
  if (rough.channels.empty() && recipe.channels.empty())
    rough.channels.emplace_back(kRepresentativesName);
  for (std::string& name : rough.channels) {
    if (name != kRepresentativesName) continue;
    name = kContextsName;
    rough.matching = Matching::kRepresentative;
  }
  if (rough.channels.empty()) {
    for (const Channel& channel : recipe.channels) rough.channels.push_back(channel.name);
  }
  return columns.with(rough, columns.models);
}

std::size_t shortlist_size(const Shortlist& shortlist, const ModelList& rows,
                           const ModelList& columns) {
  const auto share = static_cast<std::size_t>(shortlist.share * columns.size() + 1e-6);
  const std::size_t size =
      std::min(std::max({shortlist.models, share, std::size_t{1}}), columns.size());
  return std::min(size + (is_same_list(rows, columns) ? 1 : 0), columns.size());
}

ShortlistedTiles::ShortlistedTiles(ModelList rows, const Columns& columns, Call& call)
    : distance_(columns.distance.get()),
      size_(shortlist_size(*columns.metric().shortlist, rows, columns.models)),
      rough_(rows, shortlisting_columns(columns), 1, call) {}

void ShortlistedTiles::find_last_places(Call& call) {
  const std::lock_guard lock(mutex_);
  if (!last_places_.empty()) return;
  std::vector<Hit> found;
  Finder(rough_.columns())
      .find(
          rough_.rows(), size_, kAnyDistance,
          [&](std::size_t, std::span<const Hit> hits) { found.push_back(hits.back()); }, call);
  last_places_ = std::move(found);
}

void ShortlistedTiles::complete(std::span<float> values, Range rows, Range columns,
                                const Tile& tile) {
  const bool has_whole_rows = columns.size() == rough_.columns().size();
  if (!has_whole_rows) find_last_places(tile.call);
  const std::vector<float> rough = rough_.distances(rows, columns);
  const float ceiling = distance_->ceiling();
  std::vector<Hit> hits(columns.size());
  std::vector<ModelPair> listed;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    const std::size_t first = row * columns.size();
    for (std::size_t i = 0; i < hits.size(); ++i)
      hits[i] = {rough[first + i], static_cast<std::uint32_t>(columns.begin + i)};
    if (has_whole_rows) std::nth_element(hits.begin(), hits.begin() + size_ - 1, hits.end());
    const Hit last = has_whole_rows ? hits[size_ - 1] : last_places_[rows.begin + row];
    for (const Hit hit : hits) {
      const auto column = static_cast<std::uint32_t>(hit.column - columns.begin);
      if (last < hit) {
        values[first + column] += ceiling + hit.distance;
      } else {
        listed.push_back({row, column});
      }
    }
    if (listed.size() < kShortlistedAtOnce && row + 1 < rows.size()) continue;
    const std::vector<float> whole = distance_->of_pairs(tile, listed);
    for (std::size_t i = 0; i < listed.size(); ++i)
      values[listed[i].row * columns.size() + listed[i].column] = whole[i];
    listed.clear();
  }
}

}  // namespace shapedex
