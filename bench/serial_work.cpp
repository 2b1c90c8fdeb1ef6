// Indexes a folder twice, and prints the work that more threads could not share.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "bench/tools.h"
#include "shapedex/index.h"

namespace shapedex::bench {

int serial_work_main(int argc, char** argv) {
  if (argc != 4 || Index::exists(argv[2])) return usage("serial-work FOLDER NEW_DB PRESET");
  fmt::print(
      "| Microseconds a file | All | Feed's locks | Writer's lock | Commit thread | "
      "Alone | Speed-up allowed |\n|---|---:|---:|---:|---:|---:|---:|\n");
  for (const char* run : {"new", "unchanged"}) {
    IndexRequest request;
    request.paths = {argv[1]};
    request.recipe = Recipe::preset(argv[3]);
    const std::clock_t start = std::clock();
    const IndexSummary summary = update_index(argv[2], request, {.device = Device::kCpu});
    const double all = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const auto [feed, gather, commit, alone] = summary.serial;
    const double each = 1e6 / static_cast<double>(summary.models);
    fmt::print("| `{}`, {} | {:.1f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.0f} |\n", argv[3], run,
               all * each, feed * each, gather * each, commit * each, alone * each,
               all / (std::max({feed, gather, commit}) + alone));
  }
  return 0;
}

}  // namespace shapedex::bench
