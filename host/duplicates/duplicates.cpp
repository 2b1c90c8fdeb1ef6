#include "shapedex/duplicates.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "host/duplicates/pairs.h"
#include "host/search/comparison.h"

namespace shapedex {
namespace {

// Numbers the groups from 1, in the order of their first models' names.
void put_in_order(Duplicates& found) {
  std::ranges::sort(found.pairs, {}, [](const DuplicatePair& p) { return std::pair(p.a, p.b); });
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  for (DuplicatePair& pair : found.pairs) {
    if (pair.group != 0)
      pair.group = numbers.try_emplace(pair.group, numbers.size() + 1).first->second;
  }
  found.groups = numbers.size();
  std::ranges::stable_sort(found.pairs, {},
                           [](const DuplicatePair& p) { return std::pair(p.group == 0, p.group); });
}

}  // namespace

std::string_view name_of(CopyKind kind) {
  constexpr std::array kNames{"same bytes", "same geometry", "remeshed", "scaled", "mirrored", "changed"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Duplicates find_duplicates(const Index& index, const DuplicateRequest& request,
                           const Options& options) {
  if (!(request.tolerance >= 1e-4 && request.tolerance <= 0.1))
    throw UsageError("the tolerance must be from 0.01% to 10%, which is 0.0001 to 0.1");
  duplicates::require_unit(request.assumed_metres_per_unit);
  if (request.against) require_same_recipe(index, *request.against);
  Options on_cpu = options;
  on_cpu.device = Device::kCpu;
  return run_job(on_cpu, [&](Job& job) {
    const duplicates::Stock stock(index.snapshot(), job);
    Duplicates found;
    if (request.against) {
      const duplicates::Stock other(request.against->snapshot(), job);
      found = pairs_across(stock, other, request, job);
      found.reached_twice += other.further_names;
    } else {
      found = pairs_within(stock, request, job);
    }
    found.reached_twice += stock.further_names;
    found.skipped = job.skipped_count();
    put_in_order(found);
    return found;
  });
}

}  // namespace shapedex
