#pragma once

#include "host/runtime/call.h"
#include "host/store/catalog.h"
#include "host/store/selection.h"

namespace shapedex {

/// The first release described scattered meshes without a stand-in (see bodies.h), and nothing that
/// it stored tells which they are. This reads each of its shapes in the selection once more, and
/// has the run that follows describe just those again. It commits as it goes.
void recheck_early_shapes(Catalog& catalog, const Selection& selection, Call& call);

}  // namespace shapedex
