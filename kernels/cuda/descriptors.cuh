#pragma once

#include <functional>

#include "kernels/cuda/stream.cuh"
#include "kernels/device_copies.h"

namespace shapedex::kernels::cuda {

inline constexpr unsigned kWordBins = 8;  // One uint4.

/// A list on the device as [model][pose][bin], with each pose padded by zeros to whole words.
class DeviceDescriptors {
 public:
  /// Uploads nothing if the list is a part of one that is kept there already.
  DeviceDescriptors(Stream& stream, DescriptorList list, const Symmetry& symmetry,
                    const KeptList& kept = {})
      : width_(blocks_for(symmetry.bins, kWordBins) * kWordBins) {
    const std::less_equal<> in_order;
    const bool is_part = in_order(kept.whole.data(), list.data()) &&
                         in_order(list.data() + list.size(), kept.whole.data() + kept.whole.size());
    if (const DeviceCopies::Copy copy = is_part ? kept_copy(stream, symmetry, kept) : nullptr) {
      stream.borrow(copy);
      values_ = static_cast<const std::uint16_t*>(copy.get()) +
                (list.data() - kept.whole.data()) * symmetry.poses * width_;
    } else {
      own_ = upload(stream, list, symmetry);
      values_ = own_.get();
    }
  }

  [[nodiscard]] const std::uint16_t* values() const { return values_; }
  [[nodiscard]] unsigned width() const { return width_; }

 private:
  DeviceArray<std::uint16_t> upload(Stream& stream, DescriptorList list,
                                    const Symmetry& symmetry) const {
    const std::uint16_t zeros[kWordBins] = {};
    std::vector<std::span<const std::uint16_t>> parts;
    for (const std::uint16_t* descriptor : list) {
      for (std::size_t pose = 0; pose < symmetry.poses; ++pose) {
        parts.emplace_back(descriptor + pose * symmetry.bins, symmetry.bins);
        if (width_ > symmetry.bins) parts.emplace_back(zeros, width_ - symmetry.bins);
      }
    }
    return stream.upload(parts);
  }

  DeviceCopies::Copy kept_copy(Stream& stream, const Symmetry& symmetry,
                               const KeptList& kept) const {
    if (kept.copies == nullptr) return nullptr;
    try {
      return kept.copies->on(stream.device(), [&] {
        DeviceArray<std::uint16_t> values = upload(stream, kept.whole, symmetry);
        stream.wait();  // Other streams will read it.
        const auto free = [device = stream.device(),
                           allocator = values.get_deleter()](void* memory) {
          cudaSetDevice(device);
          allocator(memory);
        };
        return DeviceCopies::Copy(values.release(), free);
      });
    } catch (const OutOfDeviceMemory&) {
      kept.copies->give_up();
      stream.make_current();
      return nullptr;
    }
  }

  unsigned width_;
  DeviceArray<std::uint16_t> own_;
  const std::uint16_t* values_;
};

}  // namespace shapedex::kernels::cuda
