// Stands in for the CUDA runtime in a build without a CUDA toolkit.
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"

namespace paddle {
namespace {

[[noreturn]] void noGpu() { fail("no GPU: {}", whyNoGpu()); }

}  // namespace

int gpuCount() { return 0; }
std::string whyNoGpu() { return "paddle_like was built without CUDA"; }
GpuInfo gpuInfo(int) { noGpu(); }
size_t gpuFreeBytes() { noGpu(); }
Place Place::gpu() { noGpu(); }
Place Place::of(const void* address) { return address == nullptr ? Place() : cpu(); }

namespace runtime {

void selectGpu(int) { noGpu(); }
void restoreGpu(int) noexcept {}
std::shared_ptr<CUstream_st> createStream() { noGpu(); }
void synchronize(CUstream_st*) { noGpu(); }
bool isCapturing(CUstream_st*) { noGpu(); }
std::shared_ptr<CUevent_st> createEvent() { noGpu(); }
void record(CUevent_st*, CUstream_st*) { noGpu(); }
void wait(CUstream_st*, CUevent_st*) { noGpu(); }
std::shared_ptr<CUevent_st> recordTime(CUstream_st*) { noGpu(); }
bool hasPassed(CUevent_st*) { noGpu(); }
double secondsBetween(CUevent_st*, CUevent_st*) { noGpu(); }
void pushRange(const char*) noexcept {}
void popRange() noexcept {}
bool showsRanges() { return false; }
std::shared_ptr<void> allocate(size_t) { noGpu(); }
std::shared_ptr<void> allocatePinned(size_t) { noGpu(); }
std::shared_ptr<void> pin(void*, size_t) { noGpu(); }
void copyRows(void*, size_t, const void*, size_t, size_t, size_t, CUstream_st*) { noGpu(); }
void copyStrided(void*, const void*, size_t, const Loops&, CUstream_st*) { noGpu(); }
void addStrided(ValueType, void*, const void*, const Loops&, CUstream_st*) { noGpu(); }
void convertFloats(void*, const void*, size_t, bool, CUstream_st*) { noGpu(); }
std::pair<bool, bool> findNonFinite(ValueType, const void*, const Loops&, CUstream_st*) { noGpu(); }

}  // namespace runtime
}  // namespace paddle
