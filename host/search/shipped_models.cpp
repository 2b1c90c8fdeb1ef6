#include "host/search/shipped_models.h"

#include <fmt/core.h>

#include "host/search/shortlist.h"

namespace shapedex {

namespace {

void ship_list(const ModelList& models, Packer& packer) {
  std::vector<SegmentOrigin> origins;
  for (const Segment& segment : models.segments) origins.push_back(*segment.origin());
  packer.put(origins, models.slots);
}

}  // namespace

bool is_on_disk(const ModelList& models) {
  return std::ranges::all_of(models.segments, [](const Segment& s) { return !!s.origin(); });
}

void ship(const ModelPairs& pairs, Packer& packer) {
  Metric metric = pairs.metric;
  if (metric.shortlist) {
    shortlisting_metric(pairs.encoder.recipe(), metric);  // Refuses an unsound one.
    metric.shortlist->models = shortlist_size(*metric.shortlist, pairs.rows, pairs.columns);
    metric.shortlist->share = 0;
  }
  metric.rerank = false;
  ship_list(pairs.columns, packer.put(pairs.encoder.recipe().toml(), metric));
  // Under a shortlist, being the columns would give the rows their further place twice.
  const bool has_own_rows = metric.shortlist || !is_same_list(pairs.rows, pairs.columns);
  packer.put(has_own_rows);
  if (has_own_rows) ship_list(pairs.rows, packer);
}

ShippedModels::ShippedModels(Unpacker& unpacker)
    : encoder_(Recipe::parse(unpacker.get<std::string>(), "a task")),
      metric_(unpacker.get<Metric>()),
      columns_(receive(unpacker)) {
  if (unpacker.get<bool>()) rows_ = receive(unpacker);
}

ShippedModels::List ShippedModels::receive(Unpacker& unpacker) const {
  List list;
  for (const auto& [index, info, written] : unpacker.get<std::vector<SegmentOrigin>>()) {
    std::error_code error;
    if (fs::last_write_time(segment_path(index, info.id), error) != written) {
      throw FileError(fmt::format(
          "a worker cannot see {}, or it has been rewritten since it was opened", index.string()));
    }
    list.segments.emplace_back(index, info, encoder_.fields());
  }
  unpacker.read(list.slots);
  return list;
}

ModelPairs ShippedModels::tile(Range rows, Range columns) const {
  const List& own = rows_ ? *rows_ : columns_;
  return {encoder_, metric_, part_of({own.segments, own.slots}, rows),
          part_of({columns_.segments, columns_.slots}, columns)};
}

}  // namespace shapedex
