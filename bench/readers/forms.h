#pragma once

#include <cstdint>

#include "bench/readers/model_writers.h"

namespace shapedex::bench {

/// A way of saving a model.
struct Form {
  const char* name;
  std::string (*write)(const Surface&);
  std::int64_t triangles = 500'000;  ///< The smaller size at which to time its readers.
  bool assimp_reads_it = true;
};

inline constexpr Form kForms[] = {{"text.off", off},
                                  {"text.obj", obj},
                                  {"textured.obj", textured_obj},
                                  {"text.stl", text_stl},
                                  {"binary.stl", binary_stl},
                                  {"text.ply", text_ply},
                                  {"binary.ply", binary_ply},
                                  {"plain.glb", glb, 50'000},
                                  {"textured.glb", textured_glb, 50'000},
                                  {"star.off", star_off, 20'000, false}};

}  // namespace shapedex::bench
