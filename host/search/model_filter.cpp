#include "host/search/model_filter.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "host/mesh/millimetres.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Meshes are measured as float32, so a side of 200 may come out a little longer.
constexpr double kRoundingShare = 1e-5;

// The first whole file whose name is not before this text.
std::size_t first_from(const Listing& listing, std::string_view text) {
  Range range{0, listing.size()};
  while (range.size() > 0) {
    const std::size_t middle = range.begin + range.size() / 2;
    range = listing.name(middle) < text ? Range{middle + 1, range.end} : Range{range.begin, middle};
  }
  return range.begin;
}

}  // namespace

BoxSides sides_of(const Size& size, double assumed_metres_per_unit) {
  const double unit = unit_in_millimetres(size.metres_per_unit, assumed_metres_per_unit);
  const auto side = [&](int i) { return static_cast<float>(size.sides[i] * unit); };
  return {side(0), side(1), side(2)};
}

void refuse_unmeasured(std::string_view name) {
  throw UsageError(fmt::format(
      "an earlier release indexed {} without its size; run `shapedex index` on its folder again",
      name));
}

SideRange SideRange::around(const BoxSides& sides, double share) {
  SideRange range{};
  for (int i = 0; i < 3; ++i) {
    const double slack = share * sides[i] + kRoundingShare * sides[0];
    range.least[i] = static_cast<float>(sides[i] - slack);
    range.most[i] = static_cast<float>(sides[i] + slack);
  }
  return range;
}

void SideRange::widen_to(const SideRange& other) {
  for (int i = 0; i < 3; ++i) {
    least[i] = std::min(least[i], other.least[i]);
    most[i] = std::max(most[i], other.most[i]);
  }
}

ModelFilter::ModelFilter(const Snapshot& snapshot, const Filter& filter,
                         double assumed_metres_per_unit)
    : listing_(snapshot.listing.get()),
      exclusions_{snapshot.roots, {}, {}},
      is_candidate_(listing_->entries(), filter.under.empty()) {
  exclusions_.set_exclusions(filter.exclude);
  if (!filter.exclude.empty()) verdicts_.resize(listing_->entries(), kUntried);
  for (const std::string& folder : filter.under) add_folder(folder);
  for (std::uint32_t part = listing_->size(); part < listing_->entries(); ++part)
    is_candidate_[part] = is_candidate_[listing_->file_of(part)];

  if (filter.fits || filter.size_within) require_sizes();
  if (!filter.fits) return;
  std::array<double, 3> room = *filter.fits;
  std::ranges::sort(room, std::greater());
  const BoxSides most = SideRange::around(sides_of({room}, 0.001), 0).most;
  const SideRange fitting{{}, most};
  const std::span<const Size> sizes = listing_->sizes();
  for (std::size_t entry = 0; entry < sizes.size(); ++entry) {
    if (!fitting.holds(sides_of(sizes[entry], assumed_metres_per_unit)))
      is_candidate_[entry] = false;
  }
  listing_->require_readable();
}

// Returns whether there is any.
bool ModelFilter::add_under(std::string_view name) {
  const std::string text(name);
  bool has_any = false;
  // '0' follows '/'.
  for (const auto& [from, to] : {std::pair{text, text + '\1'}, {text + '/', text + '0'}}) {
    const std::size_t begin = first_from(*listing_, from);
    const std::size_t end = first_from(*listing_, to);
    std::fill(is_candidate_.begin() + begin, is_candidate_.begin() + end, true);
    has_any = has_any || begin < end;
  }
  return has_any;
}

void ModelFilter::add_folder(const std::string& folder) {
  const Roots& roots = exclusions_.roots;
  const fs::path path = resolved(folder.empty() ? "." : folder);
  bool has_any = false;
  for (std::size_t root = 0; root < roots.all().size(); ++root) {
    const auto& [alias, top] = roots[root];
    if (is_within(top.native(), path.native())) {
      has_any |= add_under(alias);
    } else if (is_within(path.native(), top.native())) {
      has_any |= add_under(roots.name_of({root, path.lexically_relative(top)}));
    }
  }
  const std::string_view name =
      std::string_view(folder).substr(0, folder.find_last_not_of('/') + 1);
  if (!has_any && !add_under(name))
    throw UsageError(fmt::format("the index has no model under {}", folder));
}

void ModelFilter::require_sizes() const {
  const std::span<const Size> sizes = listing_->sizes();
  for (std::uint32_t entry = 0; entry < listing_->entries(); ++entry) {
    if ((sizes.empty() || sizes[entry].area == 0) && passes(entry))
      refuse_unmeasured(listing_->name(entry));
  }
}

bool ModelFilter::passes(std::uint32_t entry) const {
  if (!is_candidate_[entry] || verdicts_.empty()) return is_candidate_[entry];
  const std::atomic_ref verdict(verdicts_[entry]);
  if (verdict.load(std::memory_order_relaxed) == kUntried) {
    const auto is_excluded = [&](std::uint32_t one) {
      return exclusions_.excludes(exclusions_.roots.place_of_name(listing_->name(one)));
    };
    const std::uint32_t file = listing_->file_of(entry);
    verdict.store(is_excluded(file) || (file != entry && is_excluded(entry)) ? kFails : kPasses,
                  std::memory_order_relaxed);
  }
  return verdict.load(std::memory_order_relaxed) == kPasses;
}

std::vector<std::uint32_t> ModelFilter::entries(bool is_exact) const {
  if (is_exact) {
    tbb::parallel_for(std::size_t{0}, verdicts_.size(),
                      [&](std::size_t entry) { static_cast<void>(passes(entry)); });
  }
  std::vector<std::uint32_t> found;
  for (std::uint32_t entry = 0; entry < is_candidate_.size(); ++entry) {
    if (is_exact ? passes(entry) : is_candidate_[entry]) found.push_back(entry);
  }
  return found;
}

}  // namespace shapedex
