// `shapedex serve`. Only the program shapedex-server links this, since cpp-httplib loads OpenSSL,
// which would add to the start of every command.
#pragma once

#include <functional>

#include "host/commands/console.h"
#include "host/server/settings.h"

namespace shapedex::server {

/// Prints its address, and answers requests until `should_stop`.
void run_server(const Settings& settings, const Options& options, commands::Console& console,
                const std::function<bool()>& should_stop);

/// The main function of the processes that parse uploads, which the server starts with no
/// arguments.
int run_upload_worker();

}  // namespace shapedex::server
