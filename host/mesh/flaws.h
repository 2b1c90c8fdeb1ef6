// Flaws that a mesh may have and still be read, and files that hold no surface at all.
#pragma once

#include <optional>
#include <string_view>

#include "host/mesh/raw_mesh.h"

namespace shapedex {

/// Whether there are faces, and an even number of them meet at every edge. Vertices at one place
/// count as one. A file that was cut short between two records leaves a rim, and fails this.
bool is_closed(const RawMesh& mesh);

/// Drops stray triangles with a corner that is not finite, if they lie beside a closed surface.
/// Throws a DataError for any other triangle with a corner out of range. Unused vertices stay.
void drop_stray_faces(RawMesh& mesh);

/// Throws the DataError for a model that has lines but no faces.
[[noreturn]] void refuse_drawing();

/// What a failed download or checkout has left in place of a file, if these bytes are such a thing:
/// "empty", "a Git LFS pointer", "a web page" or the like.
std::optional<std::string_view> placeholder_in(std::string_view bytes);

/// Throws a DataError for a placeholder.
void refuse_placeholder(std::string_view bytes);

}  // namespace shapedex
