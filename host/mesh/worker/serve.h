#pragma once

#include "host/mesh/model_file.h"

namespace shapedex {

/// The main function of a worker: answers requests with `import` until the library hangs up or its
/// process ends. `import` may change the file.
int serve(RawMesh (*import)(ModelFile& file));

}  // namespace shapedex
