#include "host/descriptor/code_term.h"

#include "host/mesh/huge_pages.h"
#include "host/runtime/workers.h"

namespace shapedex {

// A tile's columns are `range` of those that are `prepared`.
struct CodeTerm::Operands {
  Operands(const CodeTerm& term, const Tile& tile) {
    kernels::code::Backend& backend = tile.backend.codes();
    const std::optional<std::size_t> first = place_in(term.kept_, tile.columns);
    kernels::code::Models columns;
    if (first) {
      const List& all = term.kept_list_.get(tile.call, [&] {
        tile.call.count(&SetUpCounts::descriptor_lists);
        return term.list(term.kept_);
      });
      range = {*first, *first + tile.columns.size()};
      columns = all.models().part(range);
      const std::size_t bytes = backend.prepared_bytes(term.metric_, all.records.size());
      if (bytes > 0 && bytes <= tile.backend.batch_hints().kept_bytes &&
          term.engine_ == tile.call.engine()) {
        // It spans all of the GPUs.
        prepared = std::static_pointer_cast<const kernels::code::Prepared>(
            term.copies_.on(0, [&] { return backend.prepare(term.metric_, all.models()); }));
      }
    } else {
      own_columns = term.list(tile.columns);
      columns = own_columns.models();
    }
    if (!prepared) {
      prepared = backend.prepare(term.metric_, columns);
      range = prepared->all();
    }
    if (!is_same_list(tile.rows, tile.columns)) own_rows = term.list(tile.rows);
    rows = is_same_list(tile.rows, tile.columns) ? columns : own_rows.models();
  }

  List own_rows, own_columns;
  kernels::code::Models rows;
  std::shared_ptr<const kernels::code::Prepared> prepared;
  kernels::code::Range range;
};

CodeTerm::CodeTerm(const Metric& metric) : distinguishes_mirrors_(metric.distinguish_mirrors) {
  if (metric.distinguish_mirrors) metric_.transforms /= 2;
  if (!metric.invariant) metric_.transforms = 1;
}

void CodeTerm::add(const Code& channel) {
  record_ = &channel.record();
  chosen_.push_back(channel.number());
  metric_.sizes = record_->layout.sizes();
  metric_.used = record_->layout.values_of(chosen_);
  metric_.scale = record_->step;
}

Term::Costs CodeTerm::costs() const {
  constexpr double kBytesPerCoreSecond = 3.5e10;
  constexpr double kGpuCores = 1700;
  const std::size_t bytes = metric_.sizes.record_bytes();
  return {bytes + sizeof(void*) + (distinguishes_mirrors_ ? sizeof(PoseRecord) : 0),
          static_cast<double>(bytes) / kBytesPerCoreSecond, kGpuCores};
}

void CodeTerm::keep(const ModelList& columns, const Engine& engine) {
  kept_ = columns;
  engine_ = engine;
}

CodeTerm::List CodeTerm::list(const ModelList& models) const {
  models.check_in_parallel(record_->field);
  List list;
  reserve_in_huge_pages(list.records, models.size());
  for (std::size_t i = 0; i < models.size(); ++i) {
    list.records.push_back(
        reinterpret_cast<const std::int8_t*>(models.unchecked_field(record_->field, i).data()));
    if (distinguishes_mirrors_) list.mirrored.push_back(is_left_handed(pose_of(models, i)) ? 1 : 0);
  }
  return list;
}

void CodeTerm::fill(const Tile& tile, std::span<float> out) const {
  const Operands operands(*this, tile);
  operands.prepared->distances(operands.rows, operands.range, out.data(), tile.columns.size());
}

std::optional<kernels::SearchResult> CodeTerm::nearest(const Tile& tile, std::size_t k,
                                                       std::span<const float> limits) const {
  const Operands operands(*this, tile);
  kernels::SearchResult found{operands.prepared->nearest(operands.rows, operands.range, k, limits),
                              tile.rows.size() * tile.columns.size()};
  for (std::vector<kernels::Hit>& hits : found.hits) {
    for (kernels::Hit& hit : hits) hit.column -= operands.range.begin;
  }
  return found;
}

std::optional<kernels::SearchResult> CodeTerm::nearest_others(const Tile& tile, std::size_t k,
                                                              float radius) const {
  const Operands operands(*this, tile);
  if (operands.range.size() != operands.prepared->all().size()) return std::nullopt;
  kernels::code::AllNeighbors all(*operands.prepared, k, std::vector(tile.rows.size(), radius));
  share_out(all.steps(), tile.backend.batch_hints().calls,
            [&](std::size_t step) { tile.matched(2 * all.run(step)); });
  return kernels::SearchResult{all.take(), tile.rows.size() * tile.columns.size()};
}

}  // namespace shapedex
