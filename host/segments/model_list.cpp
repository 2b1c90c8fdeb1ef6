#include "host/segments/model_list.h"

#include <tbb/parallel_for.h>

#include <bit>
#include <numeric>

#include "host/io/fault_guard.h"

namespace shapedex {

static_assert(sizeof(PoseRecord) == 128 && std::endian::native == std::endian::little,
              "the index format depends on both");

// Models near each other by name mostly lie in nearby rows, which are checked as one run.
void ModelList::check(std::size_t field) const {
  constexpr Slot kWidestGap = 8;
  for (std::size_t i = 0; i < slots.size();) {
    Slot first = slots[i];
    Slot last = first;
    for (++i; i < slots.size() && slots[i] + kWidestGap >= first && slots[i] <= last + kWidestGap;
         ++i) {
      first = std::min(first, slots[i]);
      last = std::max(last, slots[i]);
    }
    segments[segment_of(first)].check(field, row_of(first), last - first + 1);
  }
}

void ModelList::require_readable() const {
  if (!FaultGuard::any_has_faulted()) return;
  for (const Segment& segment : segments) segment.require_readable();
}

void ModelList::check_in_parallel(std::size_t field) const {
  constexpr std::size_t kGrain = 1024;
  if (size() <= kGrain) return check(field);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, size(), kGrain), [&](const auto& some) {
    part_of(*this, {some.begin(), some.end()}).check(field);
  });
}

HeldModels::HeldModels(std::span<const Field> fields, std::span<const Record> records)
    : segment_(fields, records), slots_(records.size()) {
  std::iota(slots_.begin(), slots_.end(), 0);
}

}  // namespace shapedex
