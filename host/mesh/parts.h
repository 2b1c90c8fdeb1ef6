// What a file holds: the objects of its scene or, failing that, its connected bodies.
#pragma once

#include <string>
#include <vector>

#include "host/mesh/model_file.h"

namespace shapedex {

/// One of a file's parts, or several identical ones.
struct PreparedPart {
  std::string label;  ///< Unique in the file; UTF-8 without '/', '#' or control characters.
  std::uint32_t count = 1;
  Vertex centre{};    ///< Of the first instance's bounding box, in the file's coordinates.
  PreparedMesh mesh;  ///< The first instance, where it lies in the file.
};

struct ParsedModel {
  PreparedMesh whole;
  std::vector<PreparedPart> parts;  ///< Largest first, and none for a file of one body.
};

/// `whole` is what `parse_model` gives, and the errors are the same.
ParsedModel parse_with_parts(ModelFile file);

/// The same for what a reader has made of a file.
ParsedModel prepare_with_parts(RawMesh raw);

}  // namespace shapedex
