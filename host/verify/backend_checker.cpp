#include "host/verify/backend_checker.h"

#include <algorithm>
#include <cmath>

#include "host/descriptor/scott.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"

namespace shapedex {
namespace {

constexpr double kIfgtEpsilon = 1e-6;
constexpr double kSumTolerance = 1e-5;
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
  MeshBatch reference = encoder_->measure(*direct_, views);
  std::vector<std::vector<ExactValues>> exact;  // For each channel, one or none.
  for (std::size_t c = 0; c < encoder_->channel_count(); ++c)
    exact.push_back(encoder_->channel(c).exact_values(reference));
  for (kernels::Backend* backend : tuned_) {
    MeshBatch batch = encoder_->measure(*backend, views);
    for (std::size_t c = 0; c < exact.size(); ++c) {
      for (const ExactValues& found : encoder_->channel(c).exact_values(batch)) {
        const auto [test, value, limit] = encoder_->channel(c).disagreement(found, exact[c][0]);
        record(backend->name(), test, limit, value, name);
      }
    }
  }

  for (std::size_t c = 0, g = 0; c < exact.size(); ++c) {
    const kernels::Grid* const grid = encoder_->channel(c).grid();
    if (grid == nullptr) continue;
    const Channel& channel = encoder_->recipe().channels[c];
    const kernels::GaussianSums& sums = reference.description(0).sums[g++];
    const kernels::Sources& sources = reference.sources(grid->origin(), 0);
    if (sources.size() == 0) continue;
    const kernels::Grid own =
        grid_for_mesh(channel, *grid, sources, reference.mesh(0).faces.size());
    const bool is_summed = !is_per_mesh(channel) && !sums.empty();
    check_sums(
        name, sources, own,
        std::span<const double>(is_summed ? sums : direct_->gaussian_sums({&sources, 1}, own)[0])
            .first(grid->bins()));
  }

  if (names_.size() == kMostCompared) return;
  names_.push_back(name);
  records_.push_back(encoder_->encode(reference, std::array{&mesh})[0]);
  exact_.resize(exact.size());
  for (std::size_t c = 0; c < exact.size(); ++c)
    exact_[c].insert(exact_[c].end(), exact[c].begin(), exact[c].end());
}

std::vector<Check> BackendChecker::finish() {
  const HeldModels models(encoder_->fields(), records_);
  const auto record_pair = [&](const std::string& subject, const std::string& test, double limit,
                               double value, std::size_t a, std::size_t b) {
    record(subject, test, limit, value, names_[a] + " to " + names_[b]);
  };
  for (std::size_t c = 0; c < exact_.size(); ++c)
    encoder_->channel(c).check_comparison(
        {models.models(), exact_[c], tuned_, *direct_, record_pair});
  std::stable_sort(checks_.begin(), checks_.end(),
                   [](const Check& a, const Check& b) { return a.subject > b.subject; });
  return checks_;
}

}  // namespace shapedex
