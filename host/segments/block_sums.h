// A checksum for each block of a segment, so that a reader can check just what it reads. They are
// made from the segment and kept in a file of their own, which a reader can do without.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "host/segments/segment.h"

namespace shapedex {

/// A search reads single descriptors of a few KiB, and a smaller block takes longer for each byte.
inline constexpr std::size_t kBlockBytes = 8192;

/// Never 0.
std::uint32_t block_sum(std::string_view block);

fs::path block_sums_folder(const fs::path& index);
fs::path block_sums_path(const fs::path& index, std::uint64_t segment);

void write_block_sums(const fs::path& index, const SegmentInfo& segment,
                      std::span<const std::uint32_t> sums);

/// None if the file is missing, damaged or another segment's.
std::optional<std::vector<std::uint32_t>> read_block_sums(const fs::path& index,
                                                          const SegmentInfo& segment);

}  // namespace shapedex
