#include "paddle/math/MemoryHandle.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstdlib>

#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"

namespace paddle {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

size_t roundedSize(size_t size) {
  if (size > PTRDIFF_MAX) fail("out of memory: {} bytes are needed", size);
  return std::max((size + kCacheLine - 1) / kCacheLine, size_t{1}) * kCacheLine;
}

// A kernel that is set to overcommit grants any size, and kills the process when it is used.
bool passesAllMemory(size_t bytes) {
  struct sysinfo machine {};
  return sysinfo(&machine) == 0 && bytes / machine.mem_unit > machine.totalram + machine.totalswap;
}

std::shared_ptr<void> allocateHost(size_t bytes) {
  const bool large = bytes >= 2 * kHugePage;
  void* data = nullptr;
  if ((large && passesAllMemory(bytes)) ||
      posix_memalign(&data, large ? kHugePage : kCacheLine, bytes) != 0) {
    fail("out of memory on the host: {} bytes are needed", bytes);
  }
  // Passes over a large array are otherwise slowed by page faults and TLB misses.
  if (large) madvise(data, bytes, MADV_HUGEPAGE);
  return {data, std::free};
}

}  // namespace

MemoryHandle::MemoryHandle(size_t size, Place place) : MemoryHandle(size, place, false) {}

MemoryHandle::MemoryHandle(size_t size, Place place, bool pinned)
    : size_(size), allocSize_(roundedSize(size)), place_(place.isGpu() ? place : Place::cpu()) {
  if (place.isGpu()) {
    const GpuScope scope(place.id);
    block_ = runtime::allocate(allocSize_);
  } else {
    block_ = pinned ? runtime::allocatePinned(allocSize_) : allocateHost(allocSize_);
  }
}

MemoryHandle MemoryHandle::pinned(size_t size) { return {size, Place::cpu(), gpuCount() > 0}; }

PinnedRange::PinnedRange(void* data, size_t bytes) {
  if (bytes > 0 && gpuCount() > 0) registration_ = runtime::pin(data, bytes);
}

}  // namespace paddle
