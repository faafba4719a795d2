#include "paddle/tools/command/BlasRoom.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "paddle/tools/command/Command.h"

namespace paddle {
namespace {

// As Debian builds it.
constexpr size_t kBufferMebibytes = 128;
constexpr size_t kMaxThreads = 64;
// The CUDA libraries are set up first, and take about 10.
constexpr size_t kSpareMebibytes = 16;

size_t blasThreads(char** environment) {
  cpu_set_t cores;
  size_t threads =
      sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : kMaxThreads;
  constexpr std::string_view kName = "OMP_NUM_THREADS=";
  for (; *environment != nullptr; ++environment) {
    if (std::string_view(*environment).rfind(kName, 0) != 0) continue;
    const size_t asked = std::strtoul(*environment + kName.size(), nullptr, 10);
    if (asked > 0) threads = std::min(threads, asked);
  }
  return std::min(threads, kMaxThreads);
}

bool fits(size_t buffers) {
  const size_t bytes = (buffers * kBufferMebibytes + kSpareMebibytes) << 20;
  void* trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

}  // namespace

void requireRoomForBlas(int /*argc*/, char** /*argv*/, char** environment) {
  const size_t threads = blasThreads(environment);
  size_t room = threads;
  while (room > 0 && !fits(room)) --room;
  if (room == threads) return;
  dprintf(STDERR_FILENO,
          "paddle_like: OpenBLAS needs %zu MiB for each of %zu threads, but ulimit leaves room for "
          "%zu; raise the limit, or lower OMP_NUM_THREADS\n",
          kBufferMebibytes, threads, room);
  _exit(kExitBadInput);
}

}  // namespace paddle
