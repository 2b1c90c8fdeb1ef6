// One descriptor for a whole class.
#pragma once

#include <functional>

#include "host/descriptor/distance.h"

namespace shapedex {

/// The size is the geometric mean. Only the metric's channels are filled in.
Record class_mean(const Encoder& encoder, const Distance& distance, const ModelList& members,
                  const std::function<void()>& after_each_member);

}  // namespace shapedex
