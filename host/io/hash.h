#pragma once

#include <array>
#include <cstdint>
#include <string_view>

struct XXH3_state_s;

namespace shapedex {

/// XXH3 in 128 bits, low half first: wide enough to stand for a file's contents.
using ContentHash = std::array<std::uint64_t, 2>;

ContentHash content_hash(std::string_view bytes, std::uint64_t seed = 0);

/// XXH3 in 64 bits.
std::uint64_t short_hash(std::string_view bytes, std::uint64_t seed = 0);

/// The `short_hash` of bytes that come in pieces.
class StreamingHash {
 public:
  StreamingHash();
  ~StreamingHash();
  StreamingHash(const StreamingHash&) = delete;
  StreamingHash& operator=(const StreamingHash&) = delete;

  void add(std::string_view bytes);
  [[nodiscard]] std::uint64_t value() const;

 private:
  XXH3_state_s* state_;
};

/// The bytes of an array, a vector or a span.
template <class Values>
std::string_view bytes_of(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data())};
}

}  // namespace shapedex
