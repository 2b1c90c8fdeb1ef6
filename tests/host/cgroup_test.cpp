#include "host/io/cgroup.h"

#include "tests/support/scratch_folder.h"

namespace shapedex::testing {
namespace {

class Cgroup : public ::testing::Test {
 protected:
  void mount(const std::string& top, const std::string& at, const std::string& kind) {
    mounts += "30 25 0:26 " + top + ' ' + (folder / at).string() + " rw shared:4 - " + kind + '\n';
  }
  CgroupLimits limits(const std::string& memberships) {
    folder.write("proc/mountinfo", mounts);
    folder.write("proc/cgroup", memberships);
    return read_cgroup_limits(folder / "proc");
  }

  ScratchFolder folder;
  std::string mounts = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
};

TEST_F(Cgroup, ASlurmTaskHasTheLimitsOfItsJob) {
  mount("/", "v2", "cgroup2 cgroup2 rw,nsdelegate");
  folder.write("v2/slurm/memory.max", "64000000000\n");
  folder.write("v2/slurm/job_7/memory.max", "2147483648\n");
  folder.write("v2/slurm/job_7/cpu.max", "250000 100000\n");
  folder.write("v2/slurm/job_7/task_0/memory.max", "max\n");
  folder.write("v2/slurm/job_7/task_0/cpu.max", "max 100000\n");
  folder.write("v2/slurm/job_8/memory.max", "1000\n");
  EXPECT_EQ(limits("0::/slurm/job_7/task_0\n").memory, 2147483648);
  EXPECT_EQ(limits("0::/slurm/job_7/task_0\n").cores, 3);
  EXPECT_EQ(limits("0::/slurm\n").cores, UINT32_MAX);
}

TEST_F(Cgroup, AContainerSeesItsOwnGroupAtTheTop) {
  mount("/", "v2", "cgroup2 cgroup rw");
  folder.write("v2/memory.max", "2000\n");
  folder.write("v2/memory.high", "1500\n");
  folder.write("v2/cpu.max", "10000 100000\n");
  EXPECT_EQ(limits("0::/\n").memory, 1500);
  EXPECT_EQ(limits("0::/\n").cores, 1);
}

TEST_F(Cgroup, Version1HasAHierarchyForEachController) {
  mount("/docker/ab", "memory", "cgroup cgroup rw,memory");
  mount("/", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  folder.write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  folder.write("memory/inner/memory.limit_in_bytes", "4096\n");
  folder.write("cpu/cpu.cfs_quota_us", "-1\n");
  folder.write("cpu/cpu.cfs_period_us", "100000\n");
  folder.write("cpu/pod/cpu.cfs_quota_us", "200000\n");
  folder.write("cpu/pod/cpu.cfs_period_us", "100000\n");
  const CgroupLimits found =
      limits("5:cpuset:/\n4:memory:/docker/ab/inner\n3:cpu,cpuacct:/pod\n0::/\n");
  EXPECT_EQ(found.memory, 4096);
  EXPECT_EQ(found.cores, 2);
}

TEST_F(Cgroup, WithoutProcThereIsNoLimit) {
  EXPECT_EQ(read_cgroup_limits(folder / "absent").memory, UINT64_MAX);
}

}  // namespace
}  // namespace shapedex::testing
