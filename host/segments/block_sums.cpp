#include "host/segments/block_sums.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "host/io/hash.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// It ties the sums to one segment, whose id another may have had before.
using Header = std::array<std::uint64_t, 1>;

Header header_for(const SegmentInfo& segment, std::span<const std::uint32_t> sums) {
  return {short_hash(bytes_of(sums)) ^ segment.checksum};
}

}  // namespace

std::uint32_t block_sum(std::string_view block) {
  return std::max(static_cast<std::uint32_t>(short_hash(block)), 1U);
}

fs::path block_sums_folder(const fs::path& index) { return index / "checksums"; }

fs::path block_sums_path(const fs::path& index, std::uint64_t segment) {
  return block_sums_folder(index) / fmt::format("{:08}.sum", segment);
}

// Not synced: a file that a crash has spoilt is passed over, and the next writer makes it again.
void write_block_sums(const fs::path& index, const SegmentInfo& segment,
                      std::span<const std::uint32_t> sums) {
  const File file(block_sums_path(index, segment.id), O_WRONLY | O_CREAT | O_TRUNC);
  const Header header = header_for(segment, sums);
  file.write_at(0, std::as_bytes(std::span(header)));
  file.write_at(sizeof header, std::as_bytes(sums));
}

std::optional<std::vector<std::uint32_t>> read_block_sums(const fs::path& index,
                                                          const SegmentInfo& segment) try {
  const File file(block_sums_path(index, segment.id), O_RDONLY);
  Header header{};
  std::vector<std::uint32_t> sums((std::max(file.size(), sizeof header) - sizeof header) /
                                  sizeof(std::uint32_t));
  const std::size_t read = file.read_at(0, std::as_writable_bytes(std::span(header))) +
                           file.read_at(sizeof header, std::as_writable_bytes(std::span(sums)));
  if (read < sizeof header || header != header_for(segment, sums)) return std::nullopt;
  return sums;
} catch (const FileError&) {
  return std::nullopt;
}

}  // namespace shapedex
