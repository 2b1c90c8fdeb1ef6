// The back ends that the shared suite runs on here.
#include "kernels/cuda/cuda.h"
#include "tests/backend/backend_test.h"
#include "tests/simt/simt.h"

namespace shapedex::testing {

std::vector<BackendCase> backend_cases() {
  const auto emulated = [](bool reverse_order) {
    return [=] {
      simt::reset({.reverse_order = reverse_order});
      return kernels::cuda::make_backend();
    };
  };
  return {{"EmulatedCuda", emulated(false), Device::kCuda},
          {"EmulatedCudaReversed", emulated(true), std::nullopt}};
}

}  // namespace shapedex::testing
