#include "host/mesh/byte_source.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "host/io/file.h"
#include "host/mesh/chunks.h"
#include "shapedex/error.h"

namespace shapedex {

ByteSource ByteSource::of_file(const fs::path& path) {
  // Opening a named pipe must not wait for a writer.
  const auto file = std::make_shared<File>(path, O_RDONLY | O_NONBLOCK);
  const struct stat status = file->status();
  if (!S_ISREG(status.st_mode)) throw FileError(path.string() + " is not a regular file");
  return {static_cast<std::uint64_t>(status.st_size),
          [file](std::uint64_t offset, std::span<std::byte> into) {
            return file->read_at(offset, into);
          }};
}

ByteSource ByteSource::of_string(std::string bytes) {
  const auto owner = std::make_shared<std::string>(std::move(bytes));
  return {owner->size(), [owner](std::uint64_t offset, std::span<std::byte> into) {
            return of_view(*owner).read_at(offset, into);
          }};
}

ByteSource ByteSource::of_view(std::string_view bytes) {
  return {bytes.size(), [bytes](std::uint64_t offset, std::span<std::byte> into) {
            return bytes.copy(reinterpret_cast<char*>(into.data()), into.size(),
                              std::min<std::uint64_t>(offset, bytes.size()));
          }};
}

std::string ByteSource::read(std::uint64_t offset, std::uint64_t count) const {
  std::string bytes;
  count = std::min(count, size - std::min(offset, size));
  if (const std::size_t threads = threads_for(count); threads > 1) {
    std::atomic<bool> is_whole = true;
    grow_and_fill(threads, bytes, count, [&](char* all, std::size_t begin, std::size_t end) {
      const auto piece = std::as_writable_bytes(std::span(all + begin, all + end));
      if (read_at(offset + begin, piece) != piece.size()) is_whole = false;
    });
    if (is_whole) return bytes;
    bytes.clear();  // The file has shrunk.
  }
  append_to(bytes, offset, count);
  return bytes;
}

void ByteSource::append_to(std::string& bytes, std::uint64_t offset, std::uint64_t count) const {
  constexpr std::uint64_t kStep = 1 << 18;  // A string zeroes what it adds; this stays in cache.
  const std::uint64_t end = offset + std::min(count, size - std::min(offset, size));
  reserve_in_huge_pages(bytes, bytes.size() + (end - offset));
  for (; offset < end; offset += kStep) {
    const std::size_t before = bytes.size();
    bytes.resize(before + std::min(kStep, end - offset));
    const auto added = std::as_writable_bytes(std::span(bytes)).subspan(before);
    bytes.resize(before + read_at(offset, added));
  }
}

}  // namespace shapedex
