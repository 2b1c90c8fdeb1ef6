#include "host/index/segment.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "host/io/hash.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;  // Stays in the second-level cache.

// Where each field's array starts, and then the size of the whole.
std::vector<std::uint64_t> layout(std::span<const Field> fields, std::uint64_t rows) {
  std::vector<std::uint64_t> offsets{0};
  for (const Field& field : fields)
    offsets.push_back((offsets.back() + rows * field.bytes + 63) / 64 * 64);
  return offsets;
}

// Calls `take(bytes)` with a segment's bytes, piece by piece.
template <class Take>
void serialise(std::span<const Field> fields, std::span<const Record> records, const Take& take) {
  const std::vector<std::uint64_t> offsets = layout(fields, records.size());
  std::string piece;
  for (std::size_t f = 0, start = 0; f < fields.size(); start += fields[f++].bytes) {
    for (const Record& record : records) {
      piece.append(record, start, fields[f].bytes);
      if (piece.size() < kPieceBytes) continue;
      take(piece);
      piece.clear();
    }
    piece.append(offsets[f + 1] - offsets[f] - records.size() * fields[f].bytes, '\0');
  }
  take(piece);
}

std::optional<std::string> find_wrong_size(const fs::path& path, std::uint64_t expected) {
  if (!fs::exists(path)) return "is missing";
  const std::uint64_t size = fs::file_size(path);
  if (size == expected) return std::nullopt;
  return fmt::format("has {} bytes instead of {}", size, expected);
}

class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  [[nodiscard]] std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

std::uint64_t checksum_of(const File& file) {
  Checksum checksum;
  std::vector<char> piece(kPieceBytes);
  for (std::uint64_t offset = 0, size = file.size(); offset < size; offset += kPieceBytes) {
    checksum.add({piece.data(), file.read_at(offset, std::as_writable_bytes(std::span(piece)))});
  }
  return checksum.value();
}

}  // namespace

fs::path segment_folder(const fs::path& index) { return index / "segments"; }

fs::path segment_path(const fs::path& index, std::uint64_t id) {
  return segment_folder(index) / fmt::format("{:08}.seg", id);
}

SegmentInfo write_segment(const fs::path& index, std::uint64_t id, std::span<const Field> fields,
                          std::span<const Record> records) {
  const File file(segment_path(index, id), O_WRONLY | O_CREAT | O_EXCL);
  Checksum checksum;
  std::uint64_t written = 0;
  serialise(fields, records, [&](std::string_view piece) {
    checksum.add(piece);
    file.write_at(written, std::as_bytes(std::span(piece)));
    written += piece.size();
  });
  file.sync();
  File(segment_folder(index), O_RDONLY).sync();
  return {id, records.size(), checksum.value()};
}

std::vector<Damage> find_damage(const fs::path& index, std::span<const SegmentInfo> segments,
                                std::span<const Field> fields) {
  std::vector<Damage> found(segments.size());
  tbb::parallel_for(std::size_t{0}, segments.size(), [&](std::size_t i) {
    const auto [id, rows, checksum] = segments[i];
    const fs::path path = segment_path(index, id);
    std::optional<std::string> fault = find_wrong_size(path, layout(fields, rows).back());
    if (!fault && checksum_of(File(path, O_RDONLY)) != checksum)
      fault = "does not match its checksum";
    if (fault) found[i] = {id, path.string() + ' ' + *fault};
  });
  std::erase_if(found, [](const Damage& damage) { return damage.description.empty(); });
  return found;
}

Segment::Segment(const fs::path& index, const SegmentInfo& info, std::span<const Field> fields)
    : fields_(fields), offsets_(layout(fields, info.rows)) {
  const fs::path path = segment_path(index, info.id);
  if (const auto damage = find_wrong_size(path, offsets_.back())) {
    throw DataError(fmt::format("{} {}; `shapedex index` repairs it", path.string(), *damage));
  }
  base_ = reinterpret_cast<const char*>(file_.emplace(path).bytes().data());
  origin_ = {fs::absolute(index), info, fs::last_write_time(path)};
}

Segment::Segment(std::span<const Field> fields, std::span<const Record> records)
    : fields_(fields), offsets_(layout(fields, records.size())) {
  serialise(fields, records, [&](std::string_view piece) {
    memory_.insert(memory_.end(), piece.begin(), piece.end());
  });
  base_ = memory_.data();
}

Record Segment::record(std::size_t row) const {
  Record whole;
  for (std::size_t f = 0; f < fields_.size(); ++f) whole += field(f, row);
  return whole;
}

void Segment::drop_pages() const {
  if (file_) file_->drop_pages();
}

}  // namespace shapedex
