#pragma once

#include <memory>

#include "kernels/backend.h"

namespace shapedex {

bool has_gpu();

/// The CUDA back end, once each GPU has agreed with the CPU on a small job. Throws a DeviceError.
std::unique_ptr<kernels::Backend> tested_cuda_backend();

}  // namespace shapedex
