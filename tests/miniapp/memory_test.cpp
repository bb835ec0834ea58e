#include "stencilcg/grid/memory.hpp"

#include <sys/resource.h>

#include "tests/miniapp/scratch.hpp"

namespace stencilcg::miniapp {
namespace {

class HostMemory : public ScratchTest {
 protected:
  HostMemory() { write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    1000 kB\n"); }
};

TEST_F(HostMemory, IsWhatTheKernelOffers) { EXPECT_EQ(available_host_memory(path()), 1024000); }

TEST_F(HostMemory, MindsAParentControlGroupButNotItsCache) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "5000\n");
  write("sys/fs/cgroup/job/memory.current", "3000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 9\ninactive_file 200\nactive_file 30\n");
  EXPECT_EQ(available_host_memory(path()), 2230);
}

TEST_F(HostMemory, MindsVersionOneControlGroups) {
  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(available_host_memory(path()), 4000);
}

TEST_F(HostMemory, MindsTheUlimit) {
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  // Far above real use, which the made-up status file says is 2 KiB short of it.
  const rlimit lowered{std::min(rlim_t{1} << 50U, before.rlim_cur), before.rlim_max};
  write("proc/self/status", "VmSize:\t" + std::to_string(lowered.rlim_cur / 1024 - 2) + " kB\n");
  ASSERT_EQ(setrlimit(RLIMIT_AS, &lowered), 0);
  EXPECT_EQ(available_host_memory(path()), 2048);
  setrlimit(RLIMIT_AS, &before);
}

}  // namespace
}  // namespace stencilcg::miniapp
