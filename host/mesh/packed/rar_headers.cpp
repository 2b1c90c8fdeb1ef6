#include "host/mesh/packed/rar_headers.h"

#include "host/mesh/bulk/binary_reader.h"

namespace shapedex {
namespace {

struct Block {
  std::uint64_t header_bytes = 0;
  std::uint64_t data_bytes = 0;
  std::optional<std::uint32_t> checksum;
  bool is_end = false;
  bool has_next_volume = false;
};

Block read_block_4(BinaryReader head) {
  constexpr int kFile = 0x74;
  constexpr int kEnd = 0x7B;
  constexpr int kHasData = 0x8000;
  constexpr int kIsLarge = 0x100;
  Block block;
  head.take(2);
  const auto type = head.next<std::uint8_t>();
  const auto flags = head.next<std::uint16_t>();
  block.header_bytes = head.next<std::uint16_t>();
  block.is_end = type == kEnd;
  block.has_next_volume = block.is_end && (flags & 1) != 0;
  if (type == kFile || (flags & kHasData) != 0) block.data_bytes = head.next<std::uint32_t>();
  if (type != kFile) return block;
  head.take(5);  // The unpacked size and the system.
  block.checksum = head.next<std::uint32_t>();
  head.take(12);  // The time, version, method, length of the name, and attributes.
  if ((flags & kIsLarge) != 0) block.data_bytes += std::uint64_t{head.next<std::uint32_t>()} << 32;
  return block;
}

// Version 5 writes numbers in seven bits to a byte.
Block read_block_5(BinaryReader head) {
  constexpr int kFile = 2;
  constexpr int kEnd = 5;
  const auto number = [&] {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = head.next<std::uint8_t>();
      value |= (byte & 127) << shift;
      if (byte < 128) break;
    }
    return value;
  };
  Block block;
  const std::size_t available = head.rest().size();
  head.take(4);
  block.header_bytes = number();
  block.header_bytes += available - head.rest().size();
  const std::uint64_t type = number();
  const std::uint64_t flags = number();
  if ((flags & 1) != 0) number();  // The size of the extra fields.
  if ((flags & 2) != 0) block.data_bytes = number();
  block.is_end = type == kEnd;
  block.has_next_volume = block.is_end && (number() & 1) != 0;
  if (type != kFile) return block;
  const std::uint64_t file_flags = number();
  number();                                 // The unpacked size.
  number();                                 // Attributes.
  if ((file_flags & 2) != 0) head.take(4);  // A time.
  if ((file_flags & 4) != 0) block.checksum = head.next<std::uint32_t>();
  return block;
}

}  // namespace

std::optional<RarHeaders> read_rar_headers(const ByteSource& rar) {
  constexpr std::size_t kLeastHeaderBytes = 7;
  constexpr std::size_t kBytesOfInterest = 96;
  std::string head = rar.read(0, kLeastHeaderBytes);
  if (!head.starts_with("Rar!\x1A\x07")) return std::nullopt;
  const bool is_version_5 = head.back() == 1;
  RarHeaders headers;
  try {
    for (std::uint64_t at = is_version_5 ? 8 : 7; at < rar.size;) {
      head = rar.read(at, kBytesOfInterest);
      const BinaryReader fields(head, 0, std::endian::little);
      const Block block = is_version_5 ? read_block_5(fields) : read_block_4(fields);
      if (block.header_bytes < kLeastHeaderBytes || block.header_bytes > rar.size - at) break;
      at += block.header_bytes;
      if (block.checksum) headers.checksums.emplace(at, *block.checksum);
      if (block.data_bytes > rar.size - at) break;
      at += block.data_bytes;
      // Old archives have no end marker.
      headers.is_whole = block.is_end ? !block.has_next_volume : at == rar.size && !is_version_5;
      if (block.is_end) break;
    }
  } catch (const DataError&) {
    headers.is_whole = false;
  }
  return headers;
}

}  // namespace shapedex
