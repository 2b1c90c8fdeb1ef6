// The stages of a batch of shape-context matches. Each only queues work on the stream.
#pragma once

#include <memory>

#include "kernels/context_backend.h"
#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {

/// One side of a pair, among the batch's samples.
struct CloudView {
  contexts::Side side;
  std::uint32_t first, samples;
  std::uint32_t wanted;  ///< The samples that get a histogram.
};

/// On the device.
struct CloudViews {
  const contexts::Sample* samples;
  const CloudView* views;
  unsigned count;
  unsigned stride;  ///< No cloud has more samples.
};

struct MatrixShape {
  std::uint32_t rows, columns;
};

/// On the device.
struct CostMatrices {
  std::uint16_t* costs;  ///< [matrix][row][column], each `stride` square.
  const MatrixShape* shapes;
  unsigned count;
  unsigned stride;

  [[nodiscard]] __host__ __device__ std::uint16_t* matrix(std::size_t number) const {
    return costs + number * stride * stride;
  }
};

/// [view][sample][bin], with room for `stride` samples.
DeviceArray<std::uint16_t> context_histograms(Stream& stream, const contexts::Bins& bins,
                                              const CloudViews& clouds);

/// Fills matrix i from views 2i and 2i + 1, and weights i.
void context_costs(Stream& stream, const contexts::Bins& bins, const CloudViews& clouds,
                   const contexts::Weights* weights, const CostMatrices& matrices);

/// For soft and representative matching.
DeviceArray<contexts::Totals> line_totals(Stream& stream, const contexts::Matcher& matcher,
                                          const CostMatrices& matrices);

/// If `columns` is not null, it gets [matrix][row] of the problems that dummies have made square.
DeviceArray<contexts::Totals> solve_assignments(Stream& stream, const CostMatrices& matrices,
                                                std::int32_t outlier_cost, std::int32_t* columns);

class StreamPool;

/// The pool must outlive it.
std::unique_ptr<contexts::Backend> make_context_backend(StreamPool& streams);

}  // namespace shapedex::kernels::cuda
