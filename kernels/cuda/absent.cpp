// Linked in place of the CUDA back end when there is no nvcc.
#include "kernels/cuda/cuda.h"

namespace shapedex::kernels::cuda {

constexpr const char* kReason = "this build has no CUDA support (nvcc 12 or later was not found)";

std::vector<Device> devices() { throw DeviceFailure(kReason); }

std::unique_ptr<Backend> make_backend() { throw DeviceFailure(kReason); }

}  // namespace shapedex::kernels::cuda
