// The library's errors as the classes of shapedex.errors, and back.
#pragma once

#include "host/python/bindings.h"

namespace shapedex::python {

void translate_errors();

/// Any that is not one of ours becomes a ClusterError.
[[noreturn]] void throw_from_cluster(const nb::python_error& error);

}  // namespace shapedex::python
