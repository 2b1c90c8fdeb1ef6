// The limits that a container, a systemd unit or a Slurm job sets on this process.
#pragma once

#include <cstdint>
#include <filesystem>

namespace shapedex {

struct CgroupLimits {
  std::uint64_t memory = UINT64_MAX;  ///< In bytes.
  unsigned cores = UINT32_MAX;        ///< The quota of processor time, rounded up.
};

/// The tightest of the process's own control groups and those above them, of version 1 or 2.
/// `proc` is the process's folder in /proc.
CgroupLimits read_cgroup_limits(const std::filesystem::path& proc);

/// Those of this process, as they were at the first call.
const CgroupLimits& cgroup_limits();

/// The machine's, or the cgroup's if that is less.
std::uint64_t usable_memory();

}  // namespace shapedex
