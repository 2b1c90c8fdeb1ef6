#pragma once

#include <memory>

#include "host/python/bindings.h"
#include "shapedex/cluster.h"

namespace shapedex::python {

/// The library's view of whatever shapedex.cluster.DaskCluster takes. It needs the GIL; the result
/// takes it when it has to.
std::unique_ptr<Cluster> connect(nb::handle cluster);
/// A ClusterConnector, for threads that do not hold the GIL.
std::unique_ptr<Cluster> connect_by_name(const std::string& scheduler);

}  // namespace shapedex::python
