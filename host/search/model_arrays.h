// What is stored for a model, as the numbers that users see.
#pragma once

#include <cstddef>
#include <vector>

#include "host/store/snapshot.h"

namespace shapedex {

/// Rows of the 4 x 4 matrix that takes the file's coordinates to the normalised pose.
std::vector<double> pose_matrix(const ModelList& models, std::size_t model);

/// Models x bins, or models x poses x bins.
std::vector<std::size_t> channel_shape(const Encoder& encoder, std::size_t channel,
                                       std::size_t models);

}  // namespace shapedex
