#include "host/search/shortlist.h"

#include <cmath>

#include "host/search/finder.h"

namespace shapedex {

using kernels::Hit;

Metric shortlisting_metric(const Recipe& recipe, const Metric& metric) {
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
  return rough;
}

std::size_t shortlist_size(const Shortlist& shortlist, const ModelList& rows,
                           const ModelList& columns) {
  const auto share = static_cast<std::size_t>(shortlist.share * columns.size() + 1e-6);
  const std::size_t size =
      std::min(std::max({shortlist.models, share, std::size_t{1}}), columns.size());
  return std::min(size + (is_same_list(rows, columns) ? 1 : 0), columns.size());
}

ShortlistedTiles::ShortlistedTiles(const Encoder& encoder, const Metric& metric, ModelList rows,
                                   ModelList columns, Call& call)
    : encoder_(&encoder),
      metric_(shortlisting_metric(encoder.recipe(), metric)),
      rows_(rows),
      columns_(columns),
      call_(&call),
      size_(shortlist_size(*metric.shortlist, rows, columns)),
      rough_(encoder, metric_, rows, columns, 1, call) {}

void ShortlistedTiles::find_last_places() {
  const std::lock_guard lock(mutex_);
  if (!last_places_.empty()) return;
  std::vector<Hit> found;
  Finder(*encoder_, metric_, rows_, columns_, false, *call_)
      .find(rows_, size_, kAnyDistance,
            [&](std::size_t, std::span<const Hit> hits) { found.push_back(hits.back()); });
  last_places_ = std::move(found);
}

void ShortlistedTiles::add_to(std::span<float> tile, Range rows, Range columns,
                              const ContextTerm& term, ContextTerm::Batch& batch) {
  const bool has_whole_rows = columns.size() == columns_.size();
  if (!has_whole_rows) find_last_places();
  const std::vector<float> rough = rough_.distances(rows, columns);
  std::vector<Hit> hits(columns.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t first = row * columns.size();
    for (std::size_t i = 0; i < hits.size(); ++i)
      hits[i] = {rough[first + i], static_cast<std::uint32_t>(columns.begin + i)};
    if (has_whole_rows) std::nth_element(hits.begin(), hits.begin() + size_ - 1, hits.end());
    const Hit last = has_whole_rows ? hits[size_ - 1] : last_places_[rows.begin + row];
    for (const Hit hit : hits) {
      float& distance = tile[first + hit.column - columns.begin];
      if (last < hit) {
        distance += term.weight() + hit.distance;
      } else {
        batch.add(rows.begin + row, hit.column, distance);
      }
    }
  }
  batch.finish();
}

}  // namespace shapedex
