#include "bench/tools.h"

#include <cstdio>
#include <exception>
#include <map>
#include <string_view>

int shapedex::bench::usage(const char* arguments) {
  std::fprintf(stderr, "Usage: shapedex-bench-tools %s\n", arguments);
  return 2;
}

int main(int argc, char** argv) try {
  using namespace shapedex::bench;
  const std::map<std::string_view, int (*)(int, char**)> tools{{"bend", bend_main},
                                                               {"contexts", contexts_main},
                                                               {"filters", filters_main},
                                                               {"library", library_main},
                                                               {"plant", plant_main},
                                                               {"readers", readers_main},
                                                               {"resample", resample_main},
                                                               {"robustness", robustness_main},
                                                               {"scans", scans_main},
                                                               {"searcher", searcher_main},
                                                               {"serial-work", serial_work_main},
                                                               {"write-model", write_model_main}};
  if (argc > 1 && tools.contains(argv[1])) return tools.at(argv[1])(argc - 1, argv + 1);
  return usage(
      "bend|contexts|filters|library|plant|readers|resample|robustness|scans|searcher|serial-work|"
      "write-"
      "model "
      "...");
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
