// A zip lists its members twice: in a header before each, and in a directory at its end. libarchive
// takes names only from the headers, and gives up at the first bad one. The directory tells which
// member that was, and where the next one starts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/mesh/byte_source.h"

namespace shapedex {

inline constexpr std::string_view kZipHeaderSignature = "PK\x03\x04";

struct ZipMember {
  std::uint64_t offset = 0;  ///< Of its header.
  std::string name;  ///< The bytes as stored, or the Unicode name that is stored beside them.
};

/// In order of offset, as libarchive meets them. Nothing if the directory is missing or damaged.
std::optional<std::vector<ZipMember>> read_zip_directory(const ByteSource& zip);

}  // namespace shapedex
