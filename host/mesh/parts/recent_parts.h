#pragma once

#include "host/mesh/model_file.h"

namespace shapedex {

/// The part that `file.part` names. A file is parsed again only if it, or a file that it refers to,
/// is not among the last few, byte for byte. Its companions are read in either case.
PreparedMesh parse_part(ModelFile file);

}  // namespace shapedex
