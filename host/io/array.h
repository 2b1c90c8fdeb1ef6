#pragma once

#include <fmt/format.h>

#include "host/io/cgroup.h"
#include "shapedex/arrays.h"
#include "shapedex/error.h"

namespace shapedex {

/// Not filled in. Linux would promise more memory than it has, and kill the process later.
template <class Value>
Array<Value> new_array(std::vector<std::size_t> shape) {
  double count = 1;
  for (const std::size_t side : shape) count *= static_cast<double>(side);
  const auto installed = static_cast<double>(usable_memory());
  if (count * sizeof(Value) > installed) {
    throw UsageError(
        fmt::format("an array of {} needs {:.1f} GB, and this machine has {:.1f} GB; write it to a "
                    "file instead",
                    fmt::join(shape, " x "), count * sizeof(Value) / 1e9, installed / 1e9));
  }
  return {std::move(shape), std::make_unique_for_overwrite<Value[]>(count)};
}

}  // namespace shapedex
