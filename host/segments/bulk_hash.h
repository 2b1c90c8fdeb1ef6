#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace shapedex {

/// What `short_hash` gives, with wider vectors if this processor has them.
std::uint64_t bulk_hash(std::string_view bytes);

/// Its version for AVX2, which is over twice as fast as that for any x86.
std::uint64_t avx2_hash(const char* bytes, std::size_t size);

}  // namespace shapedex
