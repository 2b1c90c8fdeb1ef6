// Every instruction set that this processor has, and a real GPU if there is one.
#include <algorithm>

#include "kernels/cpu/cpu.h"
#include "kernels/cuda/cuda.h"
#include "tests/backend/backend_test.h"

namespace shapedex::testing {

std::vector<BackendCase> backend_cases() {
  std::vector<BackendCase> cases;
  for (const kernels::cpu::InstructionSet set : kernels::cpu::instruction_sets()) {
    std::string name = kernels::cpu::make_backend(set)->name();
    std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
    cases.push_back({name, [set] { return kernels::cpu::make_backend(set); },
                     cases.empty() ? std::optional(Device::kCpu) : std::nullopt});
  }
  cases.push_back({"Cuda", [] { return kernels::cuda::make_backend(); }, Device::kCuda});
  return cases;
}

}  // namespace shapedex::testing
