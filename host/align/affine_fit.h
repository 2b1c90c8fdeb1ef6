#pragma once

#include "host/align/surface.h"

namespace shapedex::align {

/// How far apart two surfaces stay when the source may also be stretched and sheared, starting from
/// `start`: the distance that two thirds of their area is within, over the target's radius. So
/// noise and decimation raise it a little, and a missing piece not at all.
double affine_misfit(const Surface& target, const Surface& source, const Similarity& start);

}  // namespace shapedex::align
