#pragma once

#include <tbb/parallel_for.h>

#include <span>
#include <vector>

namespace shapedex::kernels::cpu {

template <class Input, class Function>
auto parallel_map(std::span<const Input> inputs, const Function& function) {
  std::vector<decltype(function(inputs[0]))> results(inputs.size());
  tbb::parallel_for(std::size_t{0}, inputs.size(),
                    [&](std::size_t i) { results[i] = function(inputs[i]); });
  return results;
}

}  // namespace shapedex::kernels::cpu
