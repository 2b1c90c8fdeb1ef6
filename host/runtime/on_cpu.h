// Options for work that no GPU does, so that it neither starts one nor fails for the lack of one.
#pragma once

#include "shapedex/options.h"

namespace shapedex {

inline Options on_cpu(Options options) {
  options.device = Device::kCpu;
  return options;
}

/// Without a cluster, too.
inline Options on_this_cpu(Options options) {
  options.cluster = nullptr;
  return on_cpu(std::move(options));
}

}  // namespace shapedex
