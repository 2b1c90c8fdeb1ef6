// The tools of shapedex-bench-tools. They share a program so that they compile as one unit.
#pragma once

namespace shapedex::bench {

/// Each takes its own name as `argv[0]`, and returns an exit status.
int bend_main(int argc, char** argv);
int contexts_main(int argc, char** argv);
int filters_main(int argc, char** argv);
int library_main(int argc, char** argv);
int plant_main(int argc, char** argv);
int readers_main(int argc, char** argv);
int resample_main(int argc, char** argv);
int robustness_main(int argc, char** argv);
int scans_main(int argc, char** argv);
int searcher_main(int argc, char** argv);
int serial_work_main(int argc, char** argv);
int write_model_main(int argc, char** argv);

/// Prints how to call a tool, and returns the status for a wrong call.
int usage(const char* arguments);

}  // namespace shapedex::bench
