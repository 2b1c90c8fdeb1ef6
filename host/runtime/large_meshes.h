#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "kernels/backend.h"

namespace shapedex {

/// A GPU's back end that leaves to the CPU each mesh that does not fit on the card by itself.
/// `note` hears of the first.
std::unique_ptr<kernels::Backend> with_cpu_for_large_meshes(
    kernels::Backend& gpu, kernels::Backend& cpu, std::function<void(std::string_view)> note);

}  // namespace shapedex
