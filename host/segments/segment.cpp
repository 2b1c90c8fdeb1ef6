#include "host/segments/segment.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <mutex>

#include "host/io/fault_guard.h"
#include "host/io/hash.h"
#include "host/segments/block_sums.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;  // Stays in the second-level cache.
static_assert(kPieceBytes % kBlockBytes == 0);

// Where each field's array starts, and then the size of the whole.
std::vector<std::uint64_t> layout(std::span<const Field> fields, std::uint64_t rows) {
  std::vector<std::uint64_t> offsets{0};
  for (const Field& field : fields)
    offsets.push_back((offsets.back() + rows * field.bytes + 63) / 64 * 64);
  return offsets;
}

// Calls `take(bytes)` with a segment's bytes, in pieces of whole blocks until the last.
template <class Take>
void serialise(std::span<const Field> fields, std::span<const Record> records, const Take& take) {
  const std::vector<std::uint64_t> offsets = layout(fields, records.size());
  std::string piece;
  for (std::size_t f = 0, start = 0; f < fields.size(); start += fields[f++].bytes) {
    for (const Record& record : records) {
      piece.append(record, start, fields[f].bytes);
      if (piece.size() < kPieceBytes) continue;
      const std::size_t whole = piece.size() / kBlockBytes * kBlockBytes;
      take(std::string_view(piece).substr(0, whole));
      piece.erase(0, whole);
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

template <class Take>
void read_pieces(const fs::path& path, const Take& take) {
  const File file(path, O_RDONLY);
  std::vector<char> piece(kPieceBytes);
  for (std::uint64_t offset = 0, size = file.size(); offset < size; offset += kPieceBytes)
    take({piece.data(), file.read_at(offset, std::as_writable_bytes(std::span(piece)))});
}

std::uint64_t checksum_of(const fs::path& path) {
  StreamingHash checksum;
  read_pieces(path, [&](std::string_view piece) { checksum.add(piece); });
  return checksum.value();
}

void append_block_sums(std::string_view piece, std::vector<std::uint32_t>& sums) {
  for (std::size_t first = 0; first < piece.size(); first += kBlockBytes)
    sums.push_back(block_sum(piece.substr(first, kBlockBytes)));
}

[[noreturn]] void refuse_damaged(const fs::path& path, std::string_view damage) {
  throw DataError(fmt::format("{} {}; `shapedex index` repairs it", path.string(), damage));
}

constexpr const char* kMismatch = "does not match its checksum";

}  // namespace

class Segment::CheckedFile {
 public:
  explicit CheckedFile(const SegmentOrigin& origin)
      : index_(origin.index), info_(origin.info), file_(path()), guard_(file_.bytes()) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_of(file_.bytes()); }
  void drop_pages() const { file_.drop_pages(); }

  void check(std::size_t begin, std::size_t end) {
    if (!has_started_.load(std::memory_order_acquire)) start();
    bool is_sound = !is_damaged_;
    const std::size_t end_block = std::min(sums_.size(), (end + kBlockBytes - 1) / kBlockBytes);
    for (std::size_t block = begin / kBlockBytes; is_sound && block < end_block; ++block) {
      const std::atomic_ref slot(sums_[block]);
      const std::uint32_t sum = slot.load(std::memory_order_relaxed);
      if (sum == 0) continue;
      is_sound = sum == block_sum(bytes().substr(block * kBlockBytes, kBlockBytes));
      if (is_sound) slot.store(0, std::memory_order_relaxed);
    }
    if (is_sound) return;
    require_readable();
    refuse_damaged(path(), kMismatch);
  }

  void require_readable() const {
    if (guard_.has_faulted()) refuse_faulted(path());
  }

 private:
  [[nodiscard]] fs::path path() const { return segment_path(index_, info_.id); }

  // Without sums for its blocks, the whole file is checked at once.
  void start() {
    const std::lock_guard lock(start_mutex_);
    if (has_started_) return;
    if (auto sums = read_block_sums(index_, info_)) {
      sums_ = std::move(*sums);
    } else {
      is_damaged_ = short_hash(bytes()) != info_.checksum;
      drop_pages();
    }
    has_started_ = true;
  }

  fs::path index_;
  SegmentInfo info_;
  MappedFile file_;
  FaultGuard guard_;
  std::mutex start_mutex_;
  std::atomic<bool> has_started_ = false;
  bool is_damaged_ = false;
  std::vector<std::uint32_t> sums_;  // 0 for a block that has been checked.
};

void refuse_faulted(const fs::path& path) {
  throw FileError(fmt::format(
      "{} can no longer be read: its disk has failed, it was cut short, or a writer on another "
      "host has replaced it; open the index again",
      path.string()));
}

fs::path segment_folder(const fs::path& index) { return index / "segments"; }

fs::path segment_path(const fs::path& index, std::uint64_t id) {
  return segment_folder(index) / fmt::format("{:08}.seg", id);
}

void WrittenSegment::sync() const {
  file.sync();
  File(file.path().parent_path(), O_RDONLY).sync();
}

WrittenSegment write_segment(const fs::path& index, std::uint64_t id, std::span<const Field> fields,
                             std::span<const Record> records) {
  File file(segment_path(index, id), O_WRONLY | O_CREAT | O_EXCL);
  StreamingHash checksum;
  std::vector<std::uint32_t> sums;
  std::uint64_t written = 0;
  serialise(fields, records, [&](std::string_view piece) {
    checksum.add(piece);
    append_block_sums(piece, sums);
    file.write_at(written, std::as_bytes(std::span(piece)));
    written += piece.size();
  });
  const SegmentInfo info{id, records.size(), checksum.value()};
  write_block_sums(index, info, sums);
  return {info, std::move(file)};
}

std::vector<Damage> find_damage(const fs::path& index, std::span<const SegmentInfo> segments,
                                std::span<const Field> fields) {
  std::vector<Damage> found(segments.size());
  tbb::parallel_for(std::size_t{0}, segments.size(), [&](std::size_t i) {
    const auto [id, rows, checksum] = segments[i];
    const fs::path path = segment_path(index, id);
    std::optional<std::string> fault = find_wrong_size(path, layout(fields, rows).back());
    if (!fault && checksum_of(path) != checksum) fault = kMismatch;
    if (fault) found[i] = {id, path.string() + ' ' + *fault};
  });
  std::erase_if(found, [](const Damage& damage) { return damage.description.empty(); });
  return found;
}

void add_block_sums(const fs::path& index, std::span<const SegmentInfo> segments) {
  tbb::parallel_for(std::size_t{0}, segments.size(), [&](std::size_t i) {
    if (read_block_sums(index, segments[i])) return;
    StreamingHash checksum;
    std::vector<std::uint32_t> sums;
    read_pieces(segment_path(index, segments[i].id), [&](std::string_view piece) {
      checksum.add(piece);
      append_block_sums(piece, sums);
    });
    if (checksum.value() == segments[i].checksum) write_block_sums(index, segments[i], sums);
  });
}

Segment::Segment(const fs::path& index, const SegmentInfo& info, std::span<const Field> fields)
    : fields_(fields), offsets_(layout(fields, info.rows)) {
  const fs::path path = segment_path(index, info.id);
  if (const auto damage = find_wrong_size(path, offsets_.back())) refuse_damaged(path, *damage);
  origin_ = {fs::absolute(index), info, fs::last_write_time(path)};
  file_ = std::make_unique<CheckedFile>(*origin_);
  base_ = file_->bytes().data();
}

Segment::Segment(std::span<const Field> fields, std::span<const Record> records)
    : fields_(fields), offsets_(layout(fields, records.size())) {
  serialise(fields, records, [&](std::string_view piece) {
    memory_.insert(memory_.end(), piece.begin(), piece.end());
  });
  base_ = memory_.data();
}

Segment::Segment(Segment&& other) noexcept = default;
Segment& Segment::operator=(Segment&& other) noexcept = default;
Segment::~Segment() = default;

void Segment::check(std::size_t field, std::size_t first_row, std::size_t rows) const {
  const std::size_t begin = offsets_[field] + first_row * fields_[field].bytes;
  if (file_) file_->check(begin, begin + rows * fields_[field].bytes);
}

void Segment::require_readable() const {
  if (file_) file_->require_readable();
}

Record Segment::record(std::size_t row, std::size_t fields) const {
  Record whole;
  for (std::size_t f = 0; f < std::min(fields, fields_.size()); ++f) whole += field(f, row);
  require_readable();
  return whole;
}

void Segment::drop_pages() const {
  if (file_) file_->drop_pages();
}

}  // namespace shapedex
