#include "paddle/math/Machine.h"

#include <cblas.h>

#include <omp.h>

#include <fstream>

#include "paddle/math/Fail.h"
#include "paddle/math/Simd.h"

#include <hwy/highway.h>

namespace paddle {

void requireGpu() {
  if (gpuCount() == 0) fail("no GPU: {}", whyNoGpu());
}

size_t hostFreeBytes() {
  std::ifstream table("/proc/meminfo");
  size_t kibibytes = 0;
  for (std::string word; table >> word;) {
    if (word == "MemAvailable:" && table >> kibibytes) return kibibytes << 10;
  }
  return SIZE_MAX;
}

CpuInfo cpuInfo() {
  // Highway gives better instruction sets lower bits.
  const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  return {openblas_get_corename(), openblas_get_config(), hwy::TargetName(usable & -usable),
          omp_get_max_threads()};
}

const char* libraryVersion() { return PADDLE_LIKE_VERSION; }

}  // namespace paddle
