// Geometry compression. The decoders are third-party code, so only the worker links them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "host/mesh/scalar_type.h"
#include "kernels/mesh_view.h"

namespace shapedex::gltf {

struct DracoMesh {
  struct Attribute {
    ScalarType type;
    std::uint32_t components;
    std::string values;
  };

  std::uint32_t points = 0;
  std::vector<kernels::Face> faces;
  std::map<std::uint32_t, Attribute> attributes;  ///< By unique id.
};

struct MeshoptStream {
  std::string_view bytes;
  std::string_view mode;
  std::string_view filter;
  std::uint32_t count;
  std::uint32_t stride;
};

/// Both throw a DataError.
struct Codecs {
  DracoMesh (*decode_draco)(std::string_view bytes);
  std::string (*decode_meshopt)(const MeshoptStream& stream);
};

/// Thrown where there are none.
struct CodecsNeeded : std::exception {};

}  // namespace shapedex::gltf
