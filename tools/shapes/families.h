#pragma once

#include <span>

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

/// A class of shapes whose members differ in their proportions.
struct Family {
  const char* name;
  RawMesh (*make)(Random& random, double triangles);
};

std::span<const Family> families();

}  // namespace shapedex::shapes
