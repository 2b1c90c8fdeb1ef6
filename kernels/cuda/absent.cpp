// Linked in place of the CUDA back end when there is no nvcc.
#include "kernels/cuda/cuda.h"

namespace shapedex::kernels::cuda {

constexpr const char* kReason = "this build has no CUDA support (nvcc 12 or later was not found)";

std::vector<Device> devices() { throw DeviceFailure(kReason); }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::unique_ptr<Backend> make_backend(std::vector<Device> /*chosen*/) {
  throw DeviceFailure(kReason);
}

}  // namespace shapedex::kernels::cuda
