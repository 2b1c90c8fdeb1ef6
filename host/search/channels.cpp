#include "host/search/channels.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/mesh/huge_pages.h"
#include "kernels/cpu/checked_search.h"
#include "kernels/octahedron.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Fills 16 bits, in steps of 0.07%.
constexpr double kStepsPerDoubling = 1024;

bool is_left_handed(const PoseRecord& pose) {
  const auto& [a, b, c, d, e, f, g, h, i] = pose.axes;
  return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0;
}

// Any mirroring would do under the 24 rotations. Plain L1 loses least by the thinnest axis.
std::size_t third_axis_flip() {
  const auto& all = kernels::transforms();
  const auto is_flip = [](const kernels::Transform& transform) {
    return transform({1, 2, 3}) == kernels::Direction{1, 2, -3};
  };
  return std::find_if(all.begin(), all.end(), is_flip) - all.begin();
}

void check_field(const ModelList& models, std::size_t field) {
  constexpr std::size_t kGrain = 1024;
  if (models.size() <= kGrain) return models.check(field);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, models.size(), kGrain),
                    [&](const auto& some) {
                      part_of(models, {some.begin(), some.end()}).check(field);
                    });
}

}  // namespace

// In the recipe's order whatever the request's, since the order of a float sum shows in its bits.
std::vector<std::size_t> chosen_channels(const Recipe& recipe, const Metric& metric) {
  std::vector<std::string> names;
  std::vector<std::size_t> chosen;
  for (const Channel& channel : recipe.channels) {
    if (metric.channels.empty() ||
        std::count(metric.channels.begin(), metric.channels.end(), channel.name) > 0) {
      chosen.push_back(names.size());
    }
    names.push_back(channel.name);
  }
  if (recipe.contexts) names.emplace_back(kContextsName);
  for (const std::string& name : metric.channels) {
    if (std::count(names.begin(), names.end(), name) > 0) continue;
    throw UsageError(
        fmt::format("the index has no channel '{}'; it has: {}", name, fmt::join(names, ", ")));
  }
  return chosen;
}

double doublings_of(const PoseRecord& pose, const Metric& metric) {
  const double unit =
      pose.metres_per_unit > 0 ? pose.metres_per_unit : metric.assumed_metres_per_unit;
  return std::clamp(std::log2(pose.radius * unit) + kSizeDoublings / 2, 0.0,
                    kSizeDoublings - 1 / kStepsPerDoubling);
}

MetricTerms::MetricTerms(const Encoder& encoder, Metric metric) : metric_(std::move(metric)) {
  if (!(metric_.size_weight >= 0 && metric_.size_weight <= 1e6))
    throw UsageError("the size weight must be from 0 to 1e6");
  if (!(metric_.assumed_metres_per_unit > 0 && std::isfinite(metric_.assumed_metres_per_unit)))
    throw UsageError("the assumed unit must be a positive number of metres");
  const Recipe& recipe = encoder.recipe();
  if (!recipe.contexts || recipe.contexts->with_channels || !metric_.channels.empty()) {
    for (const std::size_t channel : chosen_channels(recipe, metric_))
      add_channel(encoder, channel);
  }
  if (ContextTerm::is_in(recipe, metric_))
    model_bytes_ += contexts_.emplace(encoder, metric_).model_bytes();
  if (metric_.size_weight > 0) {
    const auto unit = static_cast<float>(metric_.size_weight / kStepsPerDoubling);
    exact_.push_back({Term::Values::kSize, Encoder::kPoseField, identity(1), unit, {}});
    bounds_.push_back(exact_.back());
  }
  if (metric_.size_weight > 0 || metric_.distinguish_mirrors) model_bytes_ += sizeof(PoseRecord);
  model_bytes_ += 2 * sizeof(void*) * exact_.size();
}

const kernels::Symmetry* MetricTerms::identity(std::size_t bins, std::size_t poses) {
  return &symmetries_.emplace_back(kernels::Symmetry::identity(bins, poses));
}

void MetricTerms::add_channel(const Encoder& encoder, std::size_t channel) {
  const kernels::Symmetry& all = encoder.symmetry(channel);
  Term term{
      Term::Values::kStored, Encoder::descriptor_field(channel), &all, encoder.unit(channel), {}};
  const std::size_t bytes = encoder.fields()[term.field].bytes;
  const std::size_t bound_bytes = encoder.fields()[Encoder::bound_field(channel)].bytes;
  model_bytes_ += bytes + bound_bytes;
  if (metric_.distinguish_mirrors && all.transforms() > 1) {
    term.values = Term::Values::kRightHanded;
    term.mirror = all.permutation(third_axis_flip());
    model_bytes_ += bytes;
  }
  if (!metric_.invariant || term.values == Term::Values::kRightHanded) {
    kernels::Symmetry& fewer = symmetries_.emplace_back(all);
    fewer.table.resize(all.bins * (metric_.invariant ? kernels::kTransformCount / 2 : 1));
    term.symmetry = &fewer;
  }
  exact_.push_back(term);
  // A bound under 48 transforms holds under 24 of them, and mirroring does not change it.
  bounds_.push_back(term.symmetry->transforms() == 1
                        ? term
                        : Term{Term::Values::kStored,
                               Encoder::bound_field(channel),
                               identity(bound_bytes / 2 / all.poses, all.poses),
                               term.unit,
                               {}});
}

double MetricTerms::core_seconds(double pairs) const {
  constexpr double kComparisonsPerCoreSecond = 2e11;
  double comparisons = 0;
  for (const Term& term : exact_)
    comparisons += static_cast<double>(term.symmetry->poses * term.symmetry->table.size());
  return pairs * comparisons / kComparisonsPerCoreSecond +
         (contexts_ ? contexts_->core_seconds(pairs) : 0);
}

Operands::Operands(std::span<const Term> terms, const Metric& metric, ModelList rows,
                   ModelList columns, bool check_columns) {
  // Faulting in small pages would take a twentieth of a query among many models.
  reserve_in_huge_pages(pointers_, terms.size() * (rows.size() + columns.size()));
  for (const Term& term : terms) {
    const auto is_same = [&](const Term& other) {
      return other.field == term.field && other.values == term.values;
    };
    if (const auto& first = *std::ranges::find_if(terms, is_same); &first != &term) {
      const kernels::MatchChannel lists = channels[&first - terms.data()];
      channels.push_back({term.symmetry, term.unit, lists.rows, lists.columns});
      continue;
    }
    const kernels::DescriptorList row_list = list(term, metric, rows, true);
    channels.push_back(
        {term.symmetry, term.unit, row_list,
         is_same_list(rows, columns) ? row_list : list(term, metric, columns, check_columns)});
  }
}

kernels::DescriptorList Operands::list(const Term& term, const Metric& metric,
                                       const ModelList& models, bool check) {
  pointers_.resize(pointers_.size() + models.size());
  const auto pointers = std::span(pointers_).last(models.size());
  if (term.values == Term::Values::kSize) {
    auto& sizes = made_.emplace_back(models.size());
    for (std::size_t i = 0; i < models.size(); ++i) {
      sizes[i] = std::lround(doublings_of(pose_of(models, i), metric) * kStepsPerDoubling);
      pointers[i] = &sizes[i];
    }
    return pointers;
  }
  if (check || term.values == Term::Values::kRightHanded) check_field(models, term.field);
  for (std::size_t i = 0; i < models.size(); ++i) {
    const std::string_view field = models.unchecked_field(term.field, i);
    pointers[i] = reinterpret_cast<const std::uint16_t*>(field.data());
    if (term.values == Term::Values::kStored || !is_left_handed(pose_of(models, i))) continue;
    auto& mirrored = made_.emplace_back(field.size() / sizeof(std::uint16_t));
    for (std::size_t first = 0; first < mirrored.size(); first += term.mirror.size()) {
      for (std::size_t bin = 0; bin < term.mirror.size(); ++bin)
        mirrored[first + bin] = pointers[i][first + term.mirror[bin]];
    }
    pointers[i] = mirrored.data();
  }
  return pointers;
}

kernels::SearchResult nearest_by_channels(kernels::Backend& backend, const MetricTerms& terms,
                                          ModelList rows, ModelList columns, std::size_t k,
                                          std::span<const float> limits) {
  // A GPU is sent every column, so all are checked beforehand.
  auto* const cpu = dynamic_cast<kernels::cpu::CheckedSearch*>(&backend);
  // Together, so that a term which is its own bound is listed once.
  std::vector<Term> all(terms.exact().begin(), terms.exact().end());
  all.insert(all.end(), terms.bounds().begin(), terms.bounds().end());
  const Operands operands(all, terms.metric(), rows, columns, cpu == nullptr);
  const std::span channels = operands.channels;
  const kernels::Search search{channels.first(all.size() / 2), channels.last(all.size() / 2), k,
                               limits};
  const auto check = [&](std::span<const Term> some) {
    return [&columns, some](std::size_t term, std::size_t first, std::size_t count) {
      part_of(columns, {first, first + count}).check(some[term].field);
    };
  };
  kernels::SearchResult found =
      cpu == nullptr ? backend.nearest(search)
                     : cpu->checked_nearest(search, {check(terms.exact()), check(terms.bounds())});
  rows.require_readable();
  columns.require_readable();
  return found;
}

}  // namespace shapedex
