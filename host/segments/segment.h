// A segment is an immutable file of shapes. It holds one array for each field of the recipe, each
// starting on a multiple of 64 bytes; the catalogue has its number of rows and its checksum.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/file.h"
#include "host/io/mapped_file.h"

namespace shapedex {

/// One of the fixed-size things that each model has.
struct Field {
  std::string name;
  std::size_t bytes;
};

/// A model's fields, end to end.
using Record = std::string;

/// Where a shape is stored: its segment's id, then its row in 32 bits.
using Slot = std::uint64_t;

constexpr Slot slot_of(std::uint64_t segment, std::uint32_t row) { return segment << 32 | row; }
constexpr std::uint64_t segment_of(Slot slot) { return slot >> 32; }
constexpr std::uint32_t row_of(Slot slot) { return static_cast<std::uint32_t>(slot); }

struct SegmentInfo {
  std::uint64_t id;
  std::uint64_t rows;
  std::uint64_t checksum;
};

fs::path segment_folder(const fs::path& index);
fs::path segment_path(const fs::path& index, std::uint64_t id);

/// A segment that is on its way to the disk.
struct WrittenSegment {
  SegmentInfo info;
  File file;

  /// Returns once it is there.
  void sync() const;
};

/// It also writes the sums of its blocks.
WrittenSegment write_segment(const fs::path& index, std::uint64_t id, std::span<const Field> fields,
                             std::span<const Record> records);

struct Damage {
  std::uint64_t segment;
  std::string description;  ///< Names the file.
};

/// Reads every byte of the segments, on all threads.
std::vector<Damage> find_damage(const fs::path& index, std::span<const SegmentInfo> segments,
                                std::span<const Field> fields);

/// For sound segments that lack the sums of their blocks, as those of earlier releases do.
void add_block_sums(const fs::path& index, std::span<const SegmentInfo> segments);

/// Throws the FileError for a mapped file of an index whose FaultGuard has faulted.
[[noreturn]] void refuse_faulted(const fs::path& path);

/// What another process needs to map the same segment without the catalogue.
struct SegmentOrigin {
  fs::path index;  ///< Absolute.
  SegmentInfo info;
  fs::file_time_type written;  ///< Tells it from a later file of that name.
};

/// The fields of some shapes, in a segment file or in memory.
class Segment {
 public:
  /// Checks the size. The contents are checked as they are asked for.
  Segment(const fs::path& index, const SegmentInfo& info, std::span<const Field> fields);
  Segment(std::span<const Field> fields, std::span<const Record> records);
  Segment(Segment&& other) noexcept;
  Segment& operator=(Segment&& other) noexcept;
  ~Segment();

  [[nodiscard]] std::size_t field_count() const { return fields_.size(); }

  /// Throws a DataError if it is damaged. Call `require_readable` after reading it.
  [[nodiscard]] std::string_view field(std::size_t field, std::size_t row) const {
    check(field, row, 1);
    return unchecked_field(field, row);
  }
  /// Nothing may come of reading it unless `check` passes.
  [[nodiscard]] std::string_view unchecked_field(std::size_t field, std::size_t row) const {
    return {base_ + offsets_[field] + row * fields_[field].bytes, fields_[field].bytes};
  }
  /// Checks each block only once. It may be called from any thread.
  void check(std::size_t field, std::size_t first_row, std::size_t rows) const;
  /// Throws a FileError if a read has failed, and so has given zeros: see FaultGuard.
  void require_readable() const;

  /// Of so many of the first fields.
  [[nodiscard]] Record record(std::size_t row, std::size_t fields = SIZE_MAX) const;
  void drop_pages() const;
  /// None for one in memory.
  [[nodiscard]] const std::optional<SegmentOrigin>& origin() const { return origin_; }

 private:
  class CheckedFile;

  std::span<const Field> fields_;
  std::vector<std::uint64_t> offsets_;
  std::unique_ptr<CheckedFile> file_;
  std::optional<SegmentOrigin> origin_;
  std::vector<char> memory_;
  const char* base_ = nullptr;
};

}  // namespace shapedex
