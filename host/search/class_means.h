// One descriptor for a whole class, as Akgül et al. 2009 propose: the mean of its members'
// densities.
#pragma once

#include <functional>

#include "host/search/channels.h"

namespace shapedex {

/// Before a pose of a channel is averaged, each member takes the transform, of those that the
/// metric allows, that brings it nearest to the mean. The size is the geometric mean. Only the
/// metric's channels are filled in.
Record class_mean(const Encoder& encoder, const MetricTerms& terms, const ModelList& members,
                  const std::function<void()>& after_each_member);

}  // namespace shapedex
