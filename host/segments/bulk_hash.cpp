#include "host/segments/bulk_hash.h"

#ifdef __x86_64__
// The C library's view, so that GLIBC_TUNABLES can hide a feature. Its header is written for C.
#define _Bool bool
#include <sys/platform/x86.h>
#endif

#include "host/io/hash.h"

namespace shapedex {

std::uint64_t bulk_hash(std::string_view bytes) {
#ifdef __x86_64__
  static const bool has_avx2 = CPU_FEATURE_ACTIVE(AVX2);
  if (has_avx2) return avx2_hash(bytes.data(), bytes.size());
#endif
  return short_hash(bytes);
}

}  // namespace shapedex
