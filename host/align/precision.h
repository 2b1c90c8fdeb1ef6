#pragma once

#include <algorithm>

#include "host/align/frame.h"

namespace shapedex::align {

/// How far saving may have moved a mesh's points, in the unit of its prepared vertices.
struct Precision {
  Precision(const PreparedMesh& mesh, const Frame& frame);

  /// What is certain without a look at the shape.
  [[nodiscard]] double least() const {
    return storage + std::min(digits, earlier_saves) + earlier_saves;
  }

  double storage;  ///< Ours, as float32.
  double digits;   ///< The file's last digit. Round numbers that a designer chose look the same.
  double earlier_saves;  ///< Earlier files and programs, which this file's digits do not show.
  /// False if the mesh is so spread out that float32 cannot hold its details.
  bool resolves_surface;
};

}  // namespace shapedex::align
