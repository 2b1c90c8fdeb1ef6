// One descriptor for a whole class.
#pragma once

#include <cmath>
#include <functional>

#include "host/descriptor/distance.h"
#include "host/io/hash.h"

namespace shapedex {

inline PoseRecord mean_pose(const Metric& metric, const ModelList& members) {
  double doublings = 0;
  for (std::size_t i = 0; i < members.size(); ++i)
    doublings += doublings_of(pose_of(members, i), metric) / static_cast<double>(members.size());
  return {{}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, std::exp2(doublings - kSizeDoublings / 2), 0, 1, 0};
}

/// The size is the geometric mean. Only the metric's channels are filled in.
inline Record class_mean(const Encoder& encoder, const Distance& distance, const ModelList& members,
                         const std::function<void()>& after_each_member) {
  std::vector<std::string> fields;
  for (const Field& field : encoder.fields()) fields.emplace_back(field.bytes, '\0');
  fields[kPoseField] = bytes_of(std::array{mean_pose(distance.metric(), members)});
  for (const ChannelKind* channel : distance.channels())
    channel->average(distance, members, fields, after_each_member);
  Record record;
  for (const std::string& field : fields) record += field;
  return record;
}

}  // namespace shapedex
