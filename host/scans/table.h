#pragma once

#include <optional>

#include "host/mesh/prepare.h"

namespace shapedex::scans {

/// A cloud less the plane that the rest of it lies on. None if no plane has all the rest on one
/// side and reaches out beyond it, so a part's own base is never taken for a table.
std::optional<PreparedMesh> without_table(const PreparedMesh& cloud);

}  // namespace shapedex::scans
