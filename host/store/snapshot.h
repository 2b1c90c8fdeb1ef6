#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/store/listing.h"
#include "host/store/selection.h"

namespace shapedex {

/// Some models in some order, and where their fields are. It owns neither.
struct ModelList {
  std::span<const Segment> segments;
  std::span<const Slot> slots;  ///< By position in `segments`, not by id.

  [[nodiscard]] std::size_t size() const { return slots.size(); }
  /// This and the next three are as Segment's.
  [[nodiscard]] std::string_view field(std::size_t field, std::size_t model) const {
    return segments[segment_of(slots[model])].field(field, row_of(slots[model]));
  }
  [[nodiscard]] std::string_view unchecked_field(std::size_t field, std::size_t model) const {
    return segments[segment_of(slots[model])].unchecked_field(field, row_of(slots[model]));
  }
  void check(std::size_t field) const;
  void require_readable() const;
  void drop_pages() const {
    for (const Segment& segment : segments) segment.drop_pages();
  }
};

/// What an Index holds.
struct Snapshot {
  std::unique_ptr<const Encoder> encoder;
  Roots roots;
  std::vector<Segment> segments;
  std::unique_ptr<const Listing> listing;
  std::vector<SkippedFile> skipped;
  /// With the slots of some models, stands for their descriptors.
  std::uint64_t segments_hash = 0;

  [[nodiscard]] ModelList models() const { return {segments, listing->slots()}; }
};

}  // namespace shapedex
