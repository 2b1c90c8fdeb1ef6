// The module shapedex._core. The Python files beside it give it names, types and documentation.
#pragma once

#include <nanobind/nanobind.h>

namespace shapedex::python {

namespace nb = nanobind;

void bind_meshes(nb::module_& module);
void bind_indexing(nb::module_& module);
void bind_comparing(nb::module_& module);
void bind_duplicates(nb::module_& module);
void bind_scoring(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_tasks(nb::module_& module);

}  // namespace shapedex::python
