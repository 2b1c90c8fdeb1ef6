// Keyword arguments, read and typed from the declarations of the options.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "host/commands/request_options.h"
#include "host/python/bindings.h"

namespace shapedex::python {

/// Raises TypeError for a wrong type or an unknown keyword. None stands for the default. `given`
/// has the options that the call took as other arguments.
void set_keywords(const nb::dict& keywords, const commands::OptionList& options,
                  commands::Given given);

[[noreturn]] void refuse_type(const std::string& name, nb::handle value,
                              const std::string& expected);

/// The source of the module shapedex._keywords: a TypedDict for each group of options.
std::string keyword_types();

}  // namespace shapedex::python
