// What one mesh is to another: a copy, a changed version, or neither.
#pragma once

#include <optional>

#include "host/align/surface.h"
#include "host/duplicates/signature.h"

namespace shapedex::duplicates {

struct CheckedMesh {
  const align::Surface& surface;
  const Signature& signature;
};

/// The pair, less its group, its models and their files. Without `wants_changes`, a changed version
/// is of interest only if the request would group it.
std::optional<DuplicatePair> check_pair(const CheckedMesh& a, const CheckedMesh& b,
                                        const DuplicateRequest& request, bool wants_changes);

}  // namespace shapedex::duplicates
