#include "host/io/cgroup.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace shapedex {
namespace {

namespace fs = std::filesystem;

// The controllers and the group of each line of /proc/self/cgroup. Version 2 lists no controllers.
std::vector<std::pair<std::string, fs::path>> memberships(const fs::path& proc) {
  std::vector<std::pair<std::string, fs::path>> all;
  std::ifstream file(proc / "cgroup");
  std::string number, controllers, group;
  while (getline(file, number, ':') && getline(file, controllers, ':') && getline(file, group))
    all.emplace_back(controllers, group);
  return all;
}

bool lists(const std::string& list, const std::string& words) {
  return (',' + list + ',').find(',' + words + ',') != std::string::npos;
}

// "max" and -1 both mean that there is no limit.
void tighten(CgroupLimits& limits, const fs::path& group) {
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (std::int64_t bytes = 0; std::ifstream(group / name) >> bytes && bytes > 0)
      limits.memory = std::min<std::uint64_t>(limits.memory, bytes);
  }
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    limits.cores = std::min<std::int64_t>(limits.cores, (quota + period - 1) / period);
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& proc) {
  CgroupLimits limits;
  const auto groups = memberships(proc);
  std::ifstream mounts(proc / "mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string unused, top, mount_point, type, options;
    std::istringstream(line) >> unused >> unused >> unused >> top >> mount_point;
    std::istringstream(line.substr(dash)) >> unused >> type >> unused >> options;
    for (const auto& [controllers, group] : groups) {
      const bool has_limits = lists(controllers, "memory") || lists(controllers, "cpu");
      if (type == "cgroup2" ? !controllers.empty() : !has_limits || !lists(options, controllers))
        continue;
      // A container has only its own part of the hierarchy mounted.
      fs::path folder = mount_point;
      tighten(limits, folder);
      for (const fs::path& step : group.lexically_relative(top)) {
        if (step == "." || step == "..") break;
        tighten(limits, folder /= step);
      }
    }
  }
  return limits;
}

const CgroupLimits& cgroup_limits() {
  static const CgroupLimits limits = read_cgroup_limits("/proc/self");
  return limits;
}

std::uint64_t usable_memory() {
  const std::uint64_t installed =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(installed, cgroup_limits().memory);
}

}  // namespace shapedex
