// Compact codes on the device, in the order that tensor cores read them.
//
// A step is the 32 values that one instruction multiplies, and a chunk is two steps. Models come in
// groups of 8. Lane 4g + t of a warp has 8 values of each step of model g. Which ones does not
// matter, as long as rows and columns agree. It loads a uint4 at a time: a chunk of one group of
// rows, or a step of two groups of columns, in the order of `multiply_bytes`. Any other order would
// cost four moves between registers for each multiplication.
#pragma once

#include <vector>

#include "kernels/code/backend.h"
#include "kernels/cuda/stream.cuh"
#include "kernels/portable.h"

namespace shapedex::kernels::cuda {

inline constexpr unsigned kCodeStep = 32;
inline constexpr unsigned kCodeGroup = 8;
inline constexpr unsigned kCodeSide = 32;  ///< Models are padded to a multiple of this.

/// What a metric comes to.
struct CodeSteps {
  unsigned even;  ///< Steps of the triples of even kinds.
  unsigned odd;   ///< Steps of one axis of the other triples.
  unsigned invariant_chunks = 0;
  unsigned poses = 0;   ///< 0 if no triple is used.
  unsigned passes = 0;  ///< 1, 6 or 12.

  /// Of one pose in one pass.
  [[nodiscard]] SHAPEDEX_FORMULA constexpr unsigned chunks() const {
    return (even + 3 * odd + 1) / 2;
  }
};

/// The pointers that these give are for the calling lane, and for a multiple of kCodeSide models.
struct PackedView {
  uint4* triples;     ///< [pose][group][pass][chunk][lane], or [pose][two groups][step][lane].
  uint4* invariants;  ///< The same, without poses and passes.
  int* norms;  ///< [part][model]: squared lengths of the invariant values, then of each pose.
  std::size_t padded_count;

  /// `chunks` are those of all passes.
  __device__ const uint4* triples_at(unsigned pose, unsigned model, unsigned chunks) const {
    return triples + (pose * padded_count + model) / kCodeGroup * chunks * kWarp +
           threadIdx.x % kWarp;
  }
  __device__ const uint4* invariants_at(std::size_t model, unsigned chunks) const {
    return invariants + model / kCodeGroup * chunks * kWarp + threadIdx.x % kWarp;
  }
  __device__ int norm(unsigned part, unsigned model) const {
    return __ldg(norms + part * padded_count + model);
  }
};

struct PackedCodes {
  DeviceArray<uint4> storage;
  PackedView view;
};

/// Where a packed byte comes from.
struct alignas(4) ByteSource {
  std::uint16_t place;        ///< In the record.
  std::int8_t sign;           ///< 0 for padding.
  std::int8_t mirrored_sign;  ///< For a mirrored model.
};

enum class CodeRole { kRows, kColumns };

class CodePacker {
 public:
  /// Takes at least the steps of `least`.
  CodePacker(const code::Metric& metric, CodeSteps least);

  [[nodiscard]] const CodeSteps& steps() const { return steps_; }

  [[nodiscard]] PackedCodes pack(Stream& stream, code::Models models, CodeRole role) const;
  [[nodiscard]] std::size_t bytes(std::size_t models, CodeRole role) const;

 private:
  // Of one pose. Only rows are turned.
  [[nodiscard]] unsigned chunks(CodeRole role) const {
    return (role == CodeRole::kRows ? steps_.passes : 1) * steps_.chunks();
  }

  code::Sizes sizes_;
  CodeSteps steps_;
  std::vector<ByteSource> triples_;  // Of the first pose: [pass][chunk][lane % 4][16].
  std::vector<ByteSource> invariants_;
};

}  // namespace shapedex::kernels::cuda
