#include "host/verify/backend_checker.h"

#include <algorithm>
#include <cmath>

#include "host/descriptor/bodies.h"
#include "host/descriptor/scott.h"
#include "host/verify/context_checks.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"

namespace shapedex {
namespace {

constexpr double kIfgtEpsilon = 1e-6;
constexpr double kSumTolerance = 1e-5;
constexpr double kStorageTolerance = 0.003;  // At 1,024 bins or fewer.
constexpr std::size_t kMostCompared = 64;

// What is left of the largest difference after the share `relative` of each value is allowed for.
double largest_excess(std::span<const double> a, std::span<const double> b, double relative) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double excess = std::abs(a[i] - b[i]) - relative * b[i];
    if (std::isnan(excess)) return excess;
    largest = std::max(largest, excess);
  }
  return largest;
}

// A symmetric part has several equally good frames, which rounding chooses among.
double worst_pose(kernels::Symmetry symmetry, std::span<const double> a,
                  std::span<const double> b) {
  symmetry.poses = 1;
  double worst = 0;
  for (std::size_t first = 0; first < a.size(); first += symmetry.bins)
    worst = std::max(worst, kernels::reference::invariant_l1(symmetry, &a[first], &b[first]));
  return worst;
}

}  // namespace

BackendChecker::BackendChecker(const Encoder& encoder, std::vector<kernels::Backend*> tuned)
    : encoder_(&encoder),
      tuned_(std::move(tuned)),
      direct_(kernels::reference::direct_backend()),
      ifgt_(kernels::reference::ifgt_backend(kIfgtEpsilon)) {}

void BackendChecker::record(const std::string& subject, const std::string& test, double limit,
                            double value, const std::string& where) {
  auto check = std::find_if(checks_.begin(), checks_.end(),
                            [&](const Check& c) { return c.subject == subject && c.test == test; });
  if (check == checks_.end()) check = checks_.insert(check, {subject, test, 0, limit, ""});
  // Channels of different sizes have different limits. A NaN is the worst of all.
  const bool is_worse =
      limit == check->limit ? value > check->worst : value / limit > check->worst / check->limit;
  if (is_worse || std::isnan(value)) *check = {subject, test, value, limit, where};
}

void BackendChecker::check_sums(const std::string& name, const kernels::Sources& sources,
                                const kernels::Grid& grid, std::span<const double> exact) {
  const std::span batch(&sources, 1);
  // The IFGT is the paper's method, for its own channels. In more dimensions it is far too slow.
  std::optional<kernels::GaussianSums> fast;
  if (grid.origin() == kernels::Origin::kTriangles) {
    fast = ifgt_->gaussian_sums(batch, grid).front();
    record(ifgt_->name(), "sums against the direct sum (largest)", kIfgtEpsilon,
           largest_excess(*fast, exact, 0), name);
  }
  for (kernels::Backend* backend : tuned_) {
    const kernels::GaussianSums sums = backend->gaussian_sums(batch, grid).front();
    record(backend->name(), "sums against the direct sum (L1)", kSumTolerance,
           kernels::density_l1(sums, exact), name);
    if (!fast) continue;
    record(backend->name(), "sums against the IFGT (largest)", kIfgtEpsilon,
           largest_excess(sums, *fast, kSumTolerance), name);
  }
}

void BackendChecker::add(const std::string& name, const PreparedMesh& mesh) {
  const std::array views{mesh.view()};
  const auto grids = encoder_->grids();
  const Encoder::Description reference = encoder_->measure(*direct_, views).front();
  const std::vector<kernels::GaussianSums>& exact = reference.sums;
  for (kernels::Backend* backend : tuned_) {
    const Encoder::Description whole = encoder_->measure(*backend, views).front();
    for (std::size_t c = 0; c < grids.size(); ++c) {
      record(backend->name(), "whole descriptor against float64 (L1)", encoder_->tolerance(c),
             worst_pose(encoder_->symmetry(c), encoder_->densities(c, whole.sums[c]),
                        encoder_->densities(c, exact[c])),
             name);
    }
  }
  const kernels::Surface surface = direct_->surfaces(views).front();
  const bool is_scattered = drawn_together(views[0]).has_value();
  const kernels::VisibleSources visible =
      kernels::reference::visible_sources(views[0], surface.pose);
  for (std::size_t c = 0; c < grids.size(); ++c) {
    if (encoder_->recipe().channels[c].shapemes > 0) continue;
    const bool is_visible = grids[c].origin() == kernels::Origin::kVisible;
    const kernels::Sources& sources = is_visible ? visible[0] : surface.sources;
    if (sources.size() == 0) continue;
    const kernels::Grid grid =
        grid_for_mesh(encoder_->recipe().channels[c], grids[c], surface.sources, mesh.faces.size());
    // The sums above may be those of a stand-in.
    const kernels::GaussianSums own =
        is_scattered ? direct_->gaussian_sums({&sources, 1}, grid).front() : exact[c];
    check_sums(name, sources, grid, std::span(own).first(grids[c].bins()));
  }
  if (names_.size() == kMostCompared) return;
  names_.push_back(name);
  exact_.push_back(exact);
  if (encoder_->recipe().contexts) contexts_.push_back(reference.contexts);
}

void BackendChecker::check_distances(std::size_t channel) {
  const kernels::Symmetry& symmetry = encoder_->symmetry(channel);
  const std::size_t count = names_.size();
  std::vector<std::vector<double>> densities;
  std::vector<std::vector<std::uint16_t>> stored;
  std::vector<const std::uint16_t*> models;
  for (const auto& sums : exact_) {
    densities.push_back(encoder_->densities(channel, sums[channel]));
    models.push_back(stored.emplace_back(encoder_->stored(channel, sums[channel])).data());
  }
  const auto unit = static_cast<float>(1 / kernels::fixed_point_scale(symmetry.bins));
  const std::array channels{kernels::MatchChannel{&symmetry, unit, models, models}};
  std::vector<float> expected(count * count);
  direct_->distances(channels, expected);
  const auto where = [&](std::size_t pair) {
    return names_[pair / count] + " to " + names_[pair % count];
  };

  std::vector<float> found(expected.size());
  for (kernels::Backend* backend : tuned_) {
    const std::vector<float> limits(count, 2);
    const kernels::Search search{channels, channels, 3, limits};
    const bool is_same = backend->nearest(search).hits == direct_->nearest(search).hits;
    record(backend->name(), "searches that differ from brute force", 0, is_same ? 0 : 1,
           encoder_->recipe().channels[channel].name);
    backend->distances(channels, found);
    for (std::size_t pair = 0; pair < found.size(); ++pair) {
      record(backend->name(), "distances against the 48-fold loop", 0,
             std::abs(found[pair] - expected[pair]), where(pair));
    }
  }
  const double limit = kStorageTolerance * std::max(1.0, static_cast<double>(symmetry.bins) / 1024);
  for (std::size_t pair = 0; pair < expected.size(); ++pair) {
    const double exact = kernels::reference::invariant_l1(symmetry, densities[pair / count].data(),
                                                          densities[pair % count].data());
    record("16-bit storage", "distances against float64", limit, std::abs(expected[pair] - exact),
           where(pair));
  }
}

std::vector<Check> BackendChecker::finish() {
  for (std::size_t channel = 0; channel < encoder_->grids().size() && !names_.empty(); ++channel)
    check_distances(channel);
  for (kernels::Backend* backend : tuned_) {
    for (const auto& [test, limit, value, a, b] :
         check_contexts(*encoder_, contexts_, backend->contexts(), direct_->contexts()))
      record(backend->name(), test, limit, value, names_[a] + " to " + names_[b]);
  }
  std::stable_sort(checks_.begin(), checks_.end(),
                   [](const Check& a, const Check& b) { return a.subject > b.subject; });
  return checks_;
}

}  // namespace shapedex
