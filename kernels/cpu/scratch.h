#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <new>

namespace shapedex::kernels::cpu {

/// Aligned memory that only grows, for `thread_local` use: most meshes are described in less time
/// than fresh pages would take to fault in.
template <class T>
class Scratch {
 public:
  /// Room for `count` values. Growing loses the contents.
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      data_ = hwy::AllocateAligned<T>(count);
      capacity_ = data_ ? count : 0;
      if (!data_) throw std::bad_alloc();
    }
    return data_.get();
  }

 private:
  hwy::AlignedFreeUniquePtr<T[]> data_;
  std::size_t capacity_ = 0;
};

}  // namespace shapedex::kernels::cpu
