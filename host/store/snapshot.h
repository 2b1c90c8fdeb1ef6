#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/descriptor/encoder.h"
#include "host/segments/model_list.h"
#include "host/store/listing.h"
#include "host/store/selection.h"

namespace shapedex {

/// What an Index holds.
struct Snapshot {
  fs::path folder;  ///< Absolute.
  std::unique_ptr<const Encoder> encoder;
  Roots roots;
  std::vector<Segment> segments;
  std::unique_ptr<const Listing> listing;
  std::vector<SkippedFile> skipped;
  /// With the slots of some models, stands for their descriptors.
  std::uint64_t segments_hash = 0;
  bool has_parts = false;

  /// Whole files.
  [[nodiscard]] ModelList models() const { return {segments, listing->slots()}; }
  /// Whole files, and then their parts.
  [[nodiscard]] ModelList entries() const { return {segments, listing->entry_slots()}; }
};

/// Two indexes may hold one file under different names, or different files under one name. For each
/// of `names` in `own`, this gives the name of the same file in `other`, or "-" if it is not there.
std::vector<std::string> same_files_in(const Snapshot& other, const Snapshot& own,
                                       std::span<const std::string> names);

}  // namespace shapedex
