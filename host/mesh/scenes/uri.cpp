#include "host/mesh/scenes/uri.h"

#include <array>
#include <charconv>
#include <cstdint>

#include "shapedex/error.h"

namespace shapedex {

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const char* const digits = uri.data() + i + 1;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(byte) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

std::string data_uri_bytes(std::string_view uri) {
  static constexpr auto kSextets = [] {
    constexpr std::string_view kAlphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::int8_t, 256> sextets{};
    sextets.fill(-1);
    for (std::size_t i = 0; i < kAlphabet.size(); ++i) sextets[kAlphabet[i]] = i;
    return sextets;
  }();
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos || !uri.substr(0, comma).ends_with(";base64")) {
    throw DataError("a buffer's data URI is not base64");
  }
  std::string bytes(uri.size() / 4 * 3 + 3, '\0');
  char* out = bytes.data();
  std::uint32_t pending = 0;
  int bits = 0;
  for (const unsigned char c : uri.substr(comma + 1)) {
    if (kSextets[c] < 0) {
      if (c == '=' || c == '\n' || c == '\r') continue;
      throw DataError("a buffer's base64 text is damaged");
    }
    pending = pending << 6 | kSextets[c];
    if ((bits += 6) >= 8) *out++ = static_cast<char>(pending >> (bits -= 8));
  }
  bytes.resize(out - bytes.data());
  return bytes;
}

}  // namespace shapedex
