#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/descriptor/encoder.h"

namespace shapedex {

struct ContextCheck {
  const char* test;
  double limit, value;
  std::size_t a, b;  ///< The two models.
};

/// Matches each model with the next on both back ends. `fields` are their stored shape contexts.
std::vector<ContextCheck> check_contexts(const Encoder& encoder,
                                         std::span<const std::string> fields,
                                         kernels::contexts::Backend& tuned,
                                         kernels::contexts::Backend& reference);

}  // namespace shapedex
