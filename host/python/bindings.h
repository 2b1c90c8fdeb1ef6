// The module shapedex._core. The Python files beside it give it names, types and documentation.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "host/commands/request_options.h"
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

/// Raises TypeError for a wrong type or an unknown keyword. None stands for the default. `given`
/// has the options that the call took as other arguments.
void set_keywords(const nb::dict& keywords, const commands::OptionList& options,
                  commands::Given given);

[[noreturn]] void refuse_type(const std::string& name, nb::handle value,
                              const std::string& expected);

/// The source of the module shapedex._keywords: a TypedDict for each group of options.
std::string keyword_types();

}  // namespace shapedex::python
