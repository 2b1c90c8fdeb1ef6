// The layout is that of PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16, 4.5.3 and 4.6.9.
#include "host/mesh/packed/zip_directory.h"

#include <zlib.h>

#include <algorithm>

#include "host/mesh/bulk/binary_reader.h"

namespace shapedex {
namespace {

constexpr std::string_view kRecordSignature = "PK\x01\x02";

// Throws a DataError past the end.
template <class T>
T field(std::string_view bytes, std::size_t offset) {
  BinaryReader reader(bytes, 0, std::endian::little);
  reader.take(offset);
  return reader.next<T>();
}

struct Extent {
  std::uint64_t stated_start;
  std::uint64_t start;  // Later by the size of any program that was put in front.
  std::uint64_t end;
};

std::optional<Extent> find_directory(const ByteSource& zip) {
  constexpr std::uint64_t kTailBytes = 16 << 10;  // As far back as libarchive looks.
  constexpr std::size_t kEndBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  const std::uint64_t tail_start = zip.size - std::min(zip.size, kTailBytes);
  const std::string tail = zip.read(tail_start, kTailBytes);
  if (tail.size() < kEndBytes) return std::nullopt;
  const std::size_t at = tail.rfind("PK\x05\x06", tail.size() - kEndBytes);
  if (at == std::string::npos) return std::nullopt;
  std::uint64_t end = tail_start + at;
  std::uint64_t size = field<std::uint32_t>(tail, at + 12);
  std::uint64_t stated = field<std::uint32_t>(tail, at + 16);
  if (at >= kLocatorBytes && tail.compare(at - kLocatorBytes, 4, "PK\x06\x07") == 0) {
    end = field<std::uint64_t>(tail, at - kLocatorBytes + 8);
    const std::string zip64 = zip.read(end, 56);
    if (!zip64.starts_with("PK\x06\x06")) return std::nullopt;
    size = field<std::uint64_t>(zip64, 40);
    stated = field<std::uint64_t>(zip64, 48);
  }
  if (stated > end || size > end - stated) return std::nullopt;
  const bool is_where_stated = zip.read(stated, 4) == kRecordSignature;
  return Extent{stated, is_where_stated ? stated : end - size, end};
}

// Takes one record off the directory.
ZipMember read_record(BinaryReader& directory) {
  const auto take = [&](std::size_t size) { return std::string_view(directory.take(size), size); };
  const std::string_view fixed = take(46);
  if (!fixed.starts_with(kRecordSignature)) directory.fail("it is no record");
  const std::string_view name = take(field<std::uint16_t>(fixed, 28));
  std::string_view extras = take(field<std::uint16_t>(fixed, 30));
  take(field<std::uint16_t>(fixed, 32));  // A comment.
  ZipMember member{field<std::uint32_t>(fixed, 42), std::string(name)};
  const auto is_wide = [&](std::size_t at) {
    return field<std::uint32_t>(fixed, at) == UINT32_MAX;
  };
  while (extras.size() >= 4) {
    const auto kind = field<std::uint16_t>(extras, 0);
    const std::string_view data = extras.substr(4, field<std::uint16_t>(extras, 2));
    extras.remove_prefix(4 + data.size());
    if (kind == 1 && is_wide(42)) {  // The offset follows whichever sizes are wide too.
      member.offset = field<std::uint64_t>(data, (is_wide(20) ? 8 : 0) + (is_wide(24) ? 8 : 0));
    } else if (kind == 0x7075 && data.size() > 5 &&
               field<std::uint32_t>(data, 1) ==
                   crc32(0, reinterpret_cast<const Bytef*>(name.data()), name.size())) {
      member.name = data.substr(5);
    }
  }
  member.name.resize(std::min(member.name.find('\0'), member.name.size()));
  return member;
}

}  // namespace

std::optional<std::vector<ZipMember>> read_zip_directory(const ByteSource& zip) try {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;  // Some ten million members.
  const std::optional<Extent> extent = find_directory(zip);
  if (!extent || extent->end - extent->start > kMostBytes) return std::nullopt;
  const std::string bytes = zip.read(extent->start, extent->end - extent->start);
  std::vector<ZipMember> members;
  for (BinaryReader directory(bytes, 0, std::endian::little); !directory.rest().empty();) {
    members.push_back(read_record(directory));
    members.back().offset += extent->start - extent->stated_start;
  }
  std::ranges::stable_sort(members, {}, &ZipMember::offset);
  const auto coincide = [](const ZipMember& a, const ZipMember& b) { return a.offset == b.offset; };
  members.erase(std::unique(members.begin(), members.end(), coincide), members.end());
  return members;
} catch (const DataError&) {
  return std::nullopt;
}

}  // namespace shapedex
