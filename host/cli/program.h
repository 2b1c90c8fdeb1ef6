// The whole command, for the native program and for the Python package's.
#pragma once

#include "host/cli/serve_command.h"
#include "shapedex/cluster.h"

namespace shapedex::cli {

/// Returns the exit status. It takes over the standard streams, SIGINT and SIGTERM.
int run_program(int argc, char** argv, const ClusterConnector& connect, Serve serve = nullptr);

}  // namespace shapedex::cli
