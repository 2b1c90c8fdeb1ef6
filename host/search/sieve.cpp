#include "host/search/sieve.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

namespace shapedex {

// Files with the same bytes share a slot. For others, such as STL files that differ in their
// headers, equal sizes pick the few whose records are worth reading.
Groups exact_copies(const Snapshot& snapshot) {
  const ModelList entries = snapshot.entries();
  std::vector<std::uint64_t> identities(entries.slots.begin(), entries.slots.end());
  const auto identify = [&](std::uint32_t entry) {
    const Slot slot = entries.slots[entry];
    identities[entry] = short_hash(entries.segments[segment_of(slot)].record(row_of(slot)));
  };
  const std::span<const Size> sizes = snapshot.listing->sizes();
  std::unordered_map<std::uint64_t, std::uint32_t> first_of_size(sizes.size());
  for (std::uint32_t entry = 0; entry < sizes.size(); ++entry) {
    if (sizes[entry].area == 0) continue;
    const std::uint32_t first =
        first_of_size.try_emplace(short_hash(bytes_of(sizes.subspan(entry, 1))), entry)
            .first->second;
    if (first == entry) continue;
    if (identities[first] == entries.slots[first]) identify(first);
    identities[entry] = identities[first];
    if (entries.slots[entry] != entries.slots[first]) identify(entry);
  }
  snapshot.listing->require_readable();
  return Groups(identities);
}

Sieve::Sieve(const Rules& rules, const QuerySizes& query, std::uint32_t self)
    : rules_(&rules), file_size_(query.file), self_(self) {
  constexpr float kAny = std::numeric_limits<float>::infinity();
  sides_ = rules.size_within ? SideRange::around(sides_of(query.own, rules.assumed_metres_per_unit),
                                                 *rules.size_within)
                             : SideRange{{}, {kAny, kAny, kAny}};
}

bool Sieve::passes(std::uint32_t entry) const {
  const Listing& listing = rules_->listing;
  if (entry == self_) return false;
  if (entry >= listing.size()) {
    // To the last bit, so this is the query's own file under whatever name.
    const Size file = listing.size_of(listing.file_of(entry));
    if (file.area == file_size_.area && file.sides == file_size_.sides) return false;
  }
  if (rules_->size_within &&
      !sides_.holds(sides_of(listing.size_of(entry), rules_->assumed_metres_per_unit)))
    return false;
  return rules_->filter.passes(entry);
}

void Sieve::sift(std::vector<kernels::Hit>& hits) const {
  if (!std::is_sorted(hits.begin(), hits.end())) std::sort(hits.begin(), hits.end());
  std::unordered_set<std::uint32_t> listed;  // Groups of several copies.
  std::size_t kept = 0;
  for (const kernels::Hit hit : hits) {
    if (kept == rules_->k || hit.distance > rules_->radius) break;
    if (!passes(hit.column)) continue;
    if (const Groups* copies = rules_->copies) {
      const std::uint32_t group = copies->group_of(hit.column);
      if (copies->members(group).size() > 1 && !listed.insert(group).second) continue;
    }
    hits[kept++] = hit;
  }
  hits.resize(kept);
}

}  // namespace shapedex
