#pragma once

#include "kernels/backend.h"

namespace shapedex::kernels::code {

/// The part of a GPU's self-test that is about codes: whether two back ends give a mesh nearly the
/// same code, and one tile of random codes the same distances and neighbours.
bool backends_agree(const MeshView& mesh, kernels::Backend& first, kernels::Backend& second);

}  // namespace shapedex::kernels::code
