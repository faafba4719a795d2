#include "paddle/math/base/Machine.h"

#include <algorithm>
#include <chrono>
#include <fstream>

#include "paddle/math/base/ControlGroup.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// From a file with lines such as "MemFree: 512 kB".
size_t bytesListed(const char* path, const std::string& key, size_t otherwise) {
  std::ifstream table(path);
  for (std::string word; table >> word;) {
    if (size_t kibibytes = 0; word == key && table >> kibibytes) return kibibytes << 10;
  }
  return otherwise;
}

}  // namespace

void requireGpu() {
  if (gpuCount() == 0) fail("no GPU: {}", whyNoGpu());
}

size_t hostFreeBytes() {
  const size_t host = bytesListed("/proc/meminfo", "MemAvailable:", SIZE_MAX);
  // Reading the groups takes as long as a small simulation, so how much less they leave is kept for
  // a moment. What this process takes or frees meanwhile changes both figures alike.
  thread_local size_t withheld = 0;
  thread_local std::chrono::steady_clock::time_point expiry;
  if (const auto now = std::chrono::steady_clock::now(); now >= expiry) {
    withheld = host - groupFreeBytes(host);
    expiry = now + std::chrono::milliseconds(10);
  }
  return host - std::min(host, withheld);
}

const char* libraryVersion() { return PADDLE_LIKE_VERSION; }

}  // namespace paddle
