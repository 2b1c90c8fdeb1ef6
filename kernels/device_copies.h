#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace shapedex::kernels {

/// The copies of one list on a back end's GPUs. The back end must outlive them.
class DeviceCopies {
 public:
  using Copy = std::shared_ptr<const void>;

  /// The first call for a GPU takes what `make` returns. Null once they are given up.
  template <class Make>
  Copy on(int device, const Make& make) {
    const std::lock_guard lock(mutex_);
    if (is_given_up_) return nullptr;
    Copy& copy = copies_[device];
    if (!copy) copy = make();
    return copy;
  }

  /// Frees each copy once nothing reads it, and makes no more.
  void give_up() {
    const std::lock_guard lock(mutex_);
    is_given_up_ = true;
    copies_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<int, Copy> copies_;
  bool is_given_up_ = false;
};

}  // namespace shapedex::kernels
