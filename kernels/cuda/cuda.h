// The CUDA back end, as seen from plain C++.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "kernels/backend.h"

namespace shapedex::kernels::cuda {

struct Device {
  int number;
  std::string name;
  std::size_t memory_bytes;
};

/// Every visible GPU. Throws a DeviceFailure that says why, if there is none.
std::vector<Device> devices();

/// Spreads concurrent calls over several streams on each of these GPUs.
std::unique_ptr<Backend> make_backend(std::vector<Device> chosen = devices());

}  // namespace shapedex::kernels::cuda
