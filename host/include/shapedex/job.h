// Batches of commands, described in a TOML file: see docs/reference/jobs.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "shapedex/cluster.h"

namespace shapedex {

struct JobRequest {
  std::filesystem::path file;
  /// Each is "key=value", such as "eval.main.macro=true". Paths in them are relative to the current
  /// folder.
  std::vector<std::string> overrides{};
  /// Gets each step's table of scores as it is ready, as text.
  std::function<void(std::string_view title, std::string_view table)> scores{};
  /// Reaches the file's `cluster`, unless the options have one.
  ClusterConnector connect{};
};

struct JobTask {
  std::string name;  ///< Such as "eval.main", with the values of its sweep.
  bool is_reused = false;
  std::vector<std::filesystem::path> outputs{};
  /// Sizes are estimates in a plan, where an archive counts as one model.
  std::uint64_t models = 0;
  std::uint64_t pairs = 0;
  std::uint64_t bytes = 0;  ///< Of its outputs.
  double seconds = 0;
};

struct JobSummary {
  std::vector<JobTask> tasks;
  std::filesystem::path manifest;
  std::filesystem::path report;  ///< The page to open, if the job has one.
  std::uint64_t parsed = 0;      ///< How often a mesh was parsed for an index or a calibration.
  std::uint64_t skipped = 0;
  std::vector<std::string> conclusions{};  ///< A sentence from each leak check.
};

/// Checks the whole file first, and throws a UsageError that gives the line of a mistake. The
/// device, threads and memory of `options` come before the file's, unless they are the defaults.
JobSummary run_job_file(const JobRequest& request, const Options& options = {});

/// What `run_job_file` would do. It writes nothing.
JobSummary plan_job_file(const JobRequest& request, const Options& options = {});

}  // namespace shapedex
