// The product structure of a STEP file: what its parts and assemblies hold, and where.
#pragma once

#include <string>
#include <vector>

#include "host/mesh/cad/exchange.h"
#include "host/mesh/scenes/scene.h"

namespace shapedex::step {

/// One solid, or all the loose surfaces of one representation.
struct Body {
  std::string name;
  std::vector<Id> items;
  Id context = 0;
  double millimetres_per_unit = 1;
  bool is_tessellated = false;
};

struct Instance {
  std::size_t product;
  Transform transform;  ///< In millimetres.
};

/// A part or an assembly.
struct Product {
  std::string name;
  std::vector<Body> bodies;
  std::vector<Instance> instances;
  std::string file;  ///< The other file that holds its shape, if one does.
  bool is_root = true;
};

struct Products {
  std::vector<Product> all;
  double millimetres_per_unit = 0;  ///< Of the first root that declares one.
  bool has_curves = false;
};

/// Throws a DataError.
Products products_of(const Exchange& file);

}  // namespace shapedex::step
