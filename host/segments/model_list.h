// Lists of models, and parts of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "host/segments/segment.h"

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
  void check_in_parallel(std::size_t field) const;
  void drop_pages() const {
    for (const Segment& segment : segments) segment.drop_pages();
  }
};

/// Models that are in no index.
class HeldModels {
 public:
  HeldModels(std::span<const Field> fields, std::span<const Record> records);

  [[nodiscard]] ModelList models() const { return {{&segment_, 1}, slots_}; }

 private:
  Segment segment_;
  std::vector<Slot> slots_;
};

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// Consecutive pieces, all but the last of `size`.
inline std::vector<Range> pieces(Range whole, std::size_t size) {
  std::vector<Range> result;
  for (std::size_t begin = whole.begin; begin < whole.end; begin += size) {
    result.push_back({begin, std::min(begin + size, whole.end)});
  }
  return result;
}

inline bool is_same_list(const ModelList& a, const ModelList& b) {
  return a.slots.data() == b.slots.data() && a.size() == b.size();
}

/// Where `part` starts in `whole`, if `part_of` made it from that.
inline std::optional<std::size_t> place_in(const ModelList& whole, const ModelList& part) {
  const std::less_equal<> in_order;
  if (!in_order(whole.slots.data(), part.slots.data()) ||
      !in_order(part.slots.data() + part.size(), whole.slots.data() + whole.size()))
    return std::nullopt;
  return part.slots.data() - whole.slots.data();
}

inline ModelList part_of(const ModelList& models, Range range) {
  return {models.segments, models.slots.subspan(range.begin, range.size())};
}

inline std::vector<Slot> slots_at(const ModelList& models, std::span<const std::uint32_t> places) {
  std::vector<Slot> slots(places.size());
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = models.slots[places[i]];
  return slots;
}

/// A model's pose and size in its file's coordinates. Indexes store it as it is laid out here.
struct PoseRecord {
  std::array<double, 3> centre;
  std::array<double, 9> axes;
  double radius;
  double area;
  double metres_per_unit;
  std::uint64_t triangles;
};

/// The pose is every model's first field.
inline constexpr std::size_t kPoseField = 0;

inline PoseRecord pose_of(const ModelList& models, std::size_t model) {
  PoseRecord pose{};
  std::memcpy(&pose, models.field(kPoseField, model).data(), sizeof pose);
  models.require_readable();
  return pose;
}

}  // namespace shapedex
