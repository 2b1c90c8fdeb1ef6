#pragma once

#include <functional>

#include "kernels/cpu/simd.h"

namespace shapedex::kernels::cpu {

/// Calls `consume(pose, sources)` for each pose of the visible surface. The sources lie in this
/// thread's scratch memory, so `consume` must start no parallel work.
void visit_visible(const SimdKernels& simd, const MeshView& mesh, const Pose& pose,
                   const std::function<void(std::size_t, const SourceColumns&)>& consume);

}  // namespace shapedex::kernels::cpu
