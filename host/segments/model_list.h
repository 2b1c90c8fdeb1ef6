// Parts of lists of models.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "host/store/snapshot.h"

namespace shapedex {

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

inline ModelList part_of(const ModelList& models, Range range) {
  return {models.segments, models.slots.subspan(range.begin, range.size())};
}

inline std::vector<Slot> slots_at(const ModelList& models, std::span<const std::uint32_t> places) {
  std::vector<Slot> slots(places.size());
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = models.slots[places[i]];
  return slots;
}

/// At most `count`, evenly spread.
inline std::vector<Slot> spread_slots(const ModelList& models, std::size_t count) {
  std::vector<Slot> slots(std::min(count, models.size()));
  for (std::size_t i = 0; i < slots.size(); ++i)
    slots[i] = models.slots[i * models.size() / slots.size()];
  return slots;
}

inline PoseRecord pose_of(const ModelList& models, std::size_t model) {
  PoseRecord pose{};
  std::memcpy(&pose, models.field(Encoder::kPoseField, model).data(), sizeof pose);
  models.require_readable();
  return pose;
}

}  // namespace shapedex
