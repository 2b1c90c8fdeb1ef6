#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "kernels/backend.h"

namespace shapedex {

bool has_gpu();

/// The CUDA back end on the GPUs that agree with the CPU on a small job. `note` hears of any other.
/// Throws a DeviceError if none does. `only` is as `Options::gpu`.
std::unique_ptr<kernels::Backend> tested_cuda_backend(
    const std::function<void(std::string_view)>& note = [](std::string_view) {},
    std::optional<unsigned> only = {});

}  // namespace shapedex
