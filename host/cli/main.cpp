#include "host/cli/program.h"

int main(int argc, char** argv) {
  return shapedex::cli::run_program(
      argc, argv, [](const std::string&) -> std::unique_ptr<shapedex::Cluster> {
        throw shapedex::UsageError(
            "a cluster needs the Python package, with its extra [dask]: run this as "
            "`python3 -m shapedex ...`");
      });
}
