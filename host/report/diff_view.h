#pragma once

#include "host/io/json_text.h"
#include "shapedex/diff.h"

namespace shapedex {

/// What the page's 3D view takes.
Json scene_of(const Diff& diff);

}  // namespace shapedex
