#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace shapedex {

/// `reserve` for a vector or string. Faulting in a large array by 4 KiB pages takes longer than
/// parsing a binary file into it.
template <class Container>
void reserve_in_huge_pages(Container& container, std::size_t count) {
  constexpr std::size_t kHugePage = 2 << 20;
  if (count <= container.capacity()) return;
  container.reserve(count);
  const std::size_t bytes = count * sizeof(container[0]);
  if (bytes < 2 * kHugePage) return;
  char* const begin = reinterpret_cast<char*>(container.data());
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(begin) % kHugePage;
  madvise(begin + lead, (bytes - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);  // Only a hint.
}

}  // namespace shapedex
