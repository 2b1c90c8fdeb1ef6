#pragma once

#include <cstddef>
#include <memory>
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
      capacity_ = 0;
      data_.reset();
      data_.reset(static_cast<T*>(operator new(count * sizeof(T), kAlignment)));
      capacity_ = count;
    }
    return data_.get();
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(T* data) const { operator delete(data, kAlignment); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

}  // namespace shapedex::kernels::cpu
