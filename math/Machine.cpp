#include "paddle/math/Machine.h"

#include <cblas.h>

#include <omp.h>

#include <algorithm>
#include <fstream>

#include "paddle/math/Fail.h"
#include "paddle/math/Simd.h"

#include <hwy/highway.h>

namespace paddle {

void requireGpu() {
  if (gpuCount() == 0) fail("no GPU: {}", whyNoGpu());
}

size_t hostFreeBytes() {
  size_t free = SIZE_MAX;
  std::ifstream table("/proc/meminfo");
  for (std::string word; table >> word;) {
    if (size_t kibibytes = 0; word == "MemAvailable:" && table >> kibibytes) free = kibibytes << 10;
  }
  // A batch system or a container limits a group, or one of its parents.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::", 0) != 0) continue;
    for (std::string path = line.substr(3) + '/'; !path.empty(); path.pop_back()) {
      size_t limit = 0;
      if (path.back() == '/' && std::ifstream("/sys/fs/cgroup" + path + "memory.max") >> limit)
        free = std::min(free, limit);
    }
  }
  return free;
}

CpuInfo cpuInfo() {
  // Highway gives better instruction sets lower bits.
  const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  return {openblas_get_corename(), openblas_get_config(), hwy::TargetName(usable & -usable),
          omp_get_max_threads()};
}

const char* libraryVersion() { return PADDLE_LIKE_VERSION; }

}  // namespace paddle
