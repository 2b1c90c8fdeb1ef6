// libarchive does not compare the checksum of a RAR's member that is stored unpacked, and stops
// quietly at a header that is cut short. This is what it takes to notice both.
#pragma once

#include <map>
#include <optional>

#include "host/mesh/byte_source.h"

namespace shapedex {

struct RarHeaders {
  std::map<std::uint64_t, std::uint32_t> checksums;  ///< CRC-32, by where the member's data starts.
  bool is_whole = false;                             ///< Not truncated, nor one volume of several.
};

/// Nothing unless the bytes open as a RAR does.
std::optional<RarHeaders> read_rar_headers(const ByteSource& rar);

}  // namespace shapedex
