#include "host/io/hash.h"

#include <xxhash.h>

#include <new>

// On x86 it redirects the calls below to versions that use this processor's widest vectors.
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

namespace shapedex {

ContentHash content_hash(std::string_view bytes, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {hash.low64, hash.high64};
}

std::uint64_t short_hash(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

StreamingHash::StreamingHash() : state_(XXH3_createState()) {
  if (state_ == nullptr) throw std::bad_alloc();
  XXH3_64bits_reset(state_);
}

StreamingHash::~StreamingHash() { XXH3_freeState(state_); }

void StreamingHash::add(std::string_view bytes) {
  XXH3_64bits_update(state_, bytes.data(), bytes.size());
}

std::uint64_t StreamingHash::value() const { return XXH3_64bits_digest(state_); }

}  // namespace shapedex
