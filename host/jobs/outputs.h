// The names of what a job writes.
#pragma once

#include <map>
#include <string>

#include "host/jobs/plan.h"

namespace shapedex::jobs {

/// Gives each output its own place inside the output folder, and lets later steps name it.
class Outputs {
 public:
  Outputs(const Plan& plan, Paths& paths);

  /// As the table's key `output` names it, or else `fallback`.
  fs::path of(const Node& table, const std::string& fallback, const Settings& settings);
  /// Sets all that a task prints to or writes.
  void assign(const Step& step, Task& task);

 private:
  fs::path at(const Node& place, const fs::path& name, const Settings& settings);

  fs::path folder_;
  Paths* paths_;
  std::map<fs::path, std::string> owners_;
};

}  // namespace shapedex::jobs
