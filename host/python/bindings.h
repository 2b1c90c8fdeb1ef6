// The module shapedex._core. The Python files beside it give it names, types and documentation.
#pragma once

#include <nanobind/nanobind.h>

#include "shapedex/cluster.h"

namespace shapedex::python {

namespace nb = nanobind;

void bind_meshes(nb::module_& module);
void bind_indexing(nb::module_& module);
void bind_comparing(nb::module_& module);
void bind_duplicates(nb::module_& module);
void bind_scoring(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_tasks(nb::module_& module);

/// The library's errors become the classes of shapedex.errors.
void translate_errors();
/// And back. Any that is not one of ours becomes a ClusterError.
[[noreturn]] void throw_from_cluster(const nb::python_error& error);

/// The library's view of whatever shapedex.cluster.DaskCluster takes. It needs the GIL; the result
/// takes it when it has to.
std::unique_ptr<Cluster> connect(nb::handle cluster);
/// A ClusterConnector, for threads that do not hold the GIL.
std::unique_ptr<Cluster> connect_by_name(const std::string& scheduler);

}  // namespace shapedex::python
