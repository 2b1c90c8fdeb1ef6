// Plain float64 versions of the tuned back ends, written to be read and trusted.
#pragma once

#include <memory>

#include "kernels/backend.h"
#include "kernels/views.h"

namespace shapedex::kernels::reference {

/// Sums every source at every target.
std::unique_ptr<Backend> direct_backend();

/// Sums by the improved fast Gauss transform, to within `epsilon` at every target.
std::unique_ptr<Backend> ifgt_backend(double epsilon);

Pose pose_of(const MeshView& mesh);
Surface surface(const MeshView& mesh);
/// One for each vertex.
std::vector<double> shape_indices(const MeshView& mesh, const Pose& pose);

std::vector<double> depth_images(const MeshView& mesh, const Camera& camera);
VisibleSources visible_sources(const MeshView& mesh, const Pose& pose);

/// The paper's equation 3 as a 48-fold loop in each pose, on stored or unrounded descriptors.
template <class T>
double invariant_l1(const Symmetry& symmetry, const T* a, const T* b);

}  // namespace shapedex::kernels::reference
