// Every formula for a triangle or a pixel, as a template on its number type T: double in the
// reference, float in CUDA, a SIMD vector on the CPU.
//
// These files have no include guards, because Highway compiles them once for each instruction
// set. The including file opens a namespace and first defines SHAPEDEX_FORMULA and, for its T:
// minimum, maximum, absolute, square_root, inverse_root, arctangent, copy_sign, ceiling and
// if_less.

// clang-format off
#include "kernels/math/geometry-inl.h"
#include "kernels/math/simpson-inl.h"
#include "kernels/math/moments-inl.h"
#include "kernels/math/taubin-inl.h"
#include "kernels/math/visible_frames-inl.h"
#include "kernels/math/raster-inl.h"
#include "kernels/math/relief-inl.h"
// clang-format on
