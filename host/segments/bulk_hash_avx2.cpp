// Compiled for AVX2 on x86, so it uses nothing inline that another file might share.
#include "host/segments/bulk_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace shapedex {

std::uint64_t avx2_hash(const char* bytes, std::size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace shapedex
