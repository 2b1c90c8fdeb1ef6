// The program that `shapedex serve` becomes.
#include "host/cli/program.h"
#include "host/server/server.h"

// NOLINTNEXTLINE(bugprone-exception-escape): both functions catch what is thrown within them.
int main(int argc, char** argv) {
  if (argc == 1) return shapedex::server::run_upload_worker();
  const auto no_cluster = [](const std::string&) -> std::unique_ptr<shapedex::Cluster> {
    throw shapedex::UsageError("this program is only for `shapedex serve`");
  };
  return shapedex::cli::run_program(argc, argv, no_cluster, shapedex::server::run_server);
}
