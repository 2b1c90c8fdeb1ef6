#pragma once

#include <algorithm>

#include "host/align/frame.h"

namespace shapedex::align {

/// How far saving may have moved a mesh's points, in the unit of its prepared vertices.
struct Precision {
  Precision(const PreparedMesh& mesh, const Frame& frame);

  /// The allowance that holds before the edges have been analysed.
  [[nodiscard]] double least() const {
    return storage + std::min(digits, earlier_saves) + earlier_saves;
  }

  double storage;  ///< From keeping it as float32 here.
  double digits;   ///< The file's last digit. Round numbers that a designer chose look the same.
  double earlier_saves;  ///< Earlier files and programs, which this file's digits do not show.
  /// False if the mesh is so spread out that float32 cannot hold its details.
  bool resolves_surface;
};

}  // namespace shapedex::align
