#pragma once

#include <memory>

#include "kernels/context_backend.h"

namespace shapedex::kernels::reference {

/// Float64, with angles, the chi-squared sum as the paper writes it, and the Hungarian method. A
/// point on the edge of a bin may fall on the other side than it does on the real back ends.
std::unique_ptr<contexts::Backend> make_context_backend();

}  // namespace shapedex::kernels::reference
