#include "host/descriptor/l1_term.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/mesh/huge_pages.h"
#include "kernels/cpu/checked_search.h"

namespace shapedex {
namespace {

// Any mirroring would do under the 24 rotations. Plain L1 loses least by the thinnest axis.
std::size_t third_axis_flip() {
  const auto& all = kernels::transforms();
  const auto is_flip = [](const kernels::Transform& transform) {
    return transform({1, 2, 3}) == kernels::Direction{1, 2, -3};
  };
  return std::find_if(all.begin(), all.end(), is_flip) - all.begin();
}

}  // namespace

// The parts of a tile as a back end takes them.
class L1Term::Operands {
 public:
  Operands(const L1Term& term, const Tile& tile, bool checks_columns)
      : term_(term), tile_(tile), checks_columns_(checks_columns) {}

  std::vector<kernels::MatchChannel> of(std::span<const Part* const> parts) {
    std::vector<kernels::MatchChannel> channels;
    for (const Part* part : parts) {
      if (!known_.contains(part)) known_.emplace(part, of(*part));
      channels.push_back(known_.at(part));
    }
    return channels;
  }

 private:
  kernels::MatchChannel of(const Part& part) {
    kernels::MatchChannel channel{&part.symmetry, part.unit, {}, {}};
    std::optional<kernels::DescriptorList> kept_rows;
    if (const auto first = place_in(term_.kept_, tile_.columns)) {
      const List& all = part.kept.get(tile_.call, [&] {
        tile_.call.count(&SetUpCounts::descriptor_lists);
        return term_.list(part, term_.kept_);
      });
      channel.columns = std::span(all.pointers).subspan(*first, tile_.columns.size());
      if (const auto first_row = place_in(term_.kept_, tile_.rows))
        kept_rows = std::span(all.pointers).subspan(*first_row, tile_.rows.size());
      if (is_kept_on_device()) {
        if (!part.is_kept_checked) term_.kept_.check_in_parallel(part.field);
        part.is_kept_checked = true;
        channel.kept = {all.pointers, &part.copies};
      }
    } else {
      channel.columns = lists_.emplace_back(term_.list(part, tile_.columns)).pointers;
    }
    if (checks_columns_ && channel.kept.copies == nullptr)
      tile_.columns.check_in_parallel(part.field);
    if (!kept_rows || channel.kept.copies == nullptr) tile_.rows.check_in_parallel(part.field);
    channel.rows = kept_rows ? *kept_rows
                   : is_same_list(tile_.rows, tile_.columns)
                       ? channel.columns
                       : lists_.emplace_back(term_.list(part, tile_.rows)).pointers;
    return channel;
  }

  [[nodiscard]] bool is_kept_on_device() const {
    return term_.engine_ == tile_.call.engine() &&
           term_.kept_.size() * term_.costs_.model_bytes <= tile_.backend.batch_hints().kept_bytes;
  }

  const L1Term& term_;
  const Tile& tile_;
  bool checks_columns_;
  std::deque<List> lists_;
  std::map<const Part*, kernels::MatchChannel> known_;
};

L1Term::Part& L1Term::add_part(std::size_t field, kernels::Symmetry symmetry, float unit) {
  costs_.model_bytes += symmetry.poses * symmetry.bins * sizeof(std::uint16_t) + sizeof(void*);
  return *parts_.emplace_back(std::make_unique<Part>(field, std::move(symmetry), unit));
}

void L1Term::add(const Histogram& histogram) {
  const kernels::Symmetry& all = histogram.symmetry();
  Part& part = add_part(histogram.field(), all, histogram.unit());
  if (metric_.distinguish_mirrors && all.transforms() > 1) {
    part.mirror = all.permutation(third_axis_flip());
    part.symmetry.table.resize(all.bins * kernels::kTransformCount / 2);
    costs_.model_bytes += all.poses * all.bins * sizeof(std::uint16_t) + sizeof(PoseRecord);
  }
  if (!metric_.invariant) part.symmetry.table.resize(all.bins);
  constexpr double kComparisonsPerCoreSecond = 2e11;
  costs_.pair_seconds +=
      static_cast<double>(all.poses * part.symmetry.table.size()) / kComparisonsPerCoreSecond;
  exact_.push_back(&part);
  // A bound under 48 transforms holds under 24 of them, and mirroring does not change it.
  bounds_.push_back(part.symmetry.transforms() == 1
                        ? &part
                        : &add_part(histogram.bound_field(),
                                    kernels::Symmetry::identity(histogram.bound_bins(), all.poses),
                                    part.unit));
}

void L1Term::add_size() {
  exact_.push_back(&add_part(kPoseField, kernels::Symmetry::identity(1),
                             static_cast<float>(metric_.size_weight / kStepsPerDoubling)));
  bounds_.push_back(exact_.back());
  costs_.model_bytes += sizeof(PoseRecord);
}

// As timed with AVX2 on the presets `paper` and `visible`.
Term::PruningCosts L1Term::pruning_costs() const {
  const auto comparisons = [](std::span<const Part* const> parts) {
    std::size_t count = 0;
    for (const Part* part : parts) count += part->symmetry.poses * part->symmetry.table.size();
    return static_cast<double>(count);
  };
  // Short keys spend most of their time outside the comparisons. Of two poses, one is often ruled
  // out by its bound.
  const bool has_poses =
      std::ranges::any_of(exact_, [](const Part* part) { return part->symmetry.poses > 1; });
  return {std::min(3 * comparisons(bounds_) / comparisons(exact_), 0.75), has_poses ? 1.6 : 2.5};
}

void L1Term::keep(const ModelList& columns, const Engine& engine) {
  kept_ = columns;
  engine_ = engine;
}

void L1Term::leave_device() const {
  for (const auto& part : parts_) part->copies.give_up();
}

// It checks only what it reads itself.
L1Term::List L1Term::list(const Part& part, const ModelList& models) const {
  List list;
  // Faulting in small pages would take a twentieth of a query among many models.
  reserve_in_huge_pages(list.pointers, models.size());
  if (part.field == kPoseField) {
    auto& sizes = list.made.emplace_back(models.size());
    for (std::size_t i = 0; i < models.size(); ++i) {
      sizes[i] = std::lround(doublings_of(pose_of(models, i), metric_) * kStepsPerDoubling);
      list.pointers.push_back(&sizes[i]);
    }
    return list;
  }
  const std::span mirror = part.mirror;
  if (!mirror.empty()) models.check_in_parallel(part.field);
  for (std::size_t i = 0; i < models.size(); ++i) {
    const auto* values =
        reinterpret_cast<const std::uint16_t*>(models.unchecked_field(part.field, i).data());
    if (!mirror.empty() && is_left_handed(pose_of(models, i))) {
      auto& mirrored = list.made.emplace_back(part.symmetry.poses * mirror.size());
      for (std::size_t first = 0; first < mirrored.size(); first += mirror.size()) {
        for (std::size_t bin = 0; bin < mirror.size(); ++bin)
          mirrored[first + bin] = values[first + mirror[bin]];
      }
      values = mirrored.data();
    }
    list.pointers.push_back(values);
  }
  return list;
}

std::vector<std::uint16_t> L1Term::as_compared(const ModelList& models, std::size_t model,
                                               std::size_t pose) const {
  const Part& part = *exact_.front();
  const ModelList one = part_of(models, {model, model + 1});
  one.check(part.field);
  const List values = list(part, one);
  const std::uint16_t* first = values.pointers[0] + pose * part.symmetry.bins;
  std::vector<std::uint16_t> copy(first, first + part.symmetry.bins);
  one.require_readable();
  return copy;
}

void L1Term::fill(const Tile& tile, std::span<float> out) const {
  Operands operands(*this, tile, true);
  tile.backend.distances(operands.of(exact_), out);
}

std::optional<kernels::SearchResult> L1Term::nearest(const Tile& tile, std::size_t k,
                                                     std::span<const float> limits) const {
  // A GPU is sent every column, so all are checked beforehand.
  auto* const cpu = dynamic_cast<kernels::cpu::CheckedSearch*>(&tile.backend);
  Operands operands(*this, tile, cpu == nullptr);
  const std::vector<kernels::MatchChannel> exact = operands.of(exact_);
  const std::vector<kernels::MatchChannel> bounds = operands.of(bounds_);
  const kernels::Search search{exact, bounds, k, limits};
  const auto check = [&](std::span<const Part* const> parts) {
    return [&tile, parts](std::size_t part, std::size_t first, std::size_t count) {
      part_of(tile.columns, {first, first + count}).check(parts[part]->field);
    };
  };
  return cpu == nullptr ? tile.backend.nearest(search)
                        : cpu->checked_nearest(search, {check(exact_), check(bounds_)});
}

}  // namespace shapedex
