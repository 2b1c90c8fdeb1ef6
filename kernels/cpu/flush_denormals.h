#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace shapedex::kernels::cpu {

/// While it lives, results that underflow become zero. Products of Gaussian tails often do, and
/// x86 processors can take a hundred times longer over them.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
#ifdef __SSE2__
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  FlushDenormals() = default;
#endif
};

}  // namespace shapedex::kernels::cpu
