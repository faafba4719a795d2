#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <climits>

#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Machine.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

// The runtime's own query would start the driver in a program that only uses the CPU. The
// driver's query fails at once until something else has started it.
decltype(&cuPointerGetAttributes) driverPointerQuery() {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  static void* const query = driver == nullptr ? nullptr : dlsym(driver, "cuPointerGetAttributes");
  return reinterpret_cast<decltype(&cuPointerGetAttributes)>(query);
}

}  // namespace

GpuInfo gpuInfo(int id) {
  requireGpu();
  cudaDeviceProp properties{};
  checkCuda(cudaGetDeviceProperties(&properties, id), "reading a GPU's properties");
  return {properties.name,
          properties.major,
          properties.minor,
          properties.totalGlobalMem,
          {properties.uuid.bytes, sizeof(properties.uuid)}};
}

size_t gpuFreeBytes() {
  requireGpu();
  size_t free = 0;
  size_t total = 0;
  checkCuda(cudaMemGetInfo(&free, &total), "reading a GPU's free memory");
  return free;
}

Place Place::gpu() {
  requireGpu();
  int id = 0;
  checkCuda(cudaGetDevice(&id), "finding the current GPU");
  return gpu(id);
}

Place Place::of(const void* address) {
  if (address == nullptr) return {};
  const auto query = driverPointerQuery();
  unsigned int memoryType = 0;
  int id = 0;
  std::array<CUpointer_attribute, 2> questions = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> answers = {&memoryType, &id};
  const bool known =
      query != nullptr && query(questions.size(), questions.data(), answers.data(),
                                reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS;
  return known && memoryType == CU_MEMORYTYPE_DEVICE ? gpu(id) : cpu();
}

namespace runtime {

void selectGpu(int id) { checkCuda(cudaSetDevice(id), "selecting a GPU"); }

void restoreGpu(int id) noexcept { cudaSetDevice(id); }

std::shared_ptr<CUstream_st> createStream() {
  cudaStream_t stream = nullptr;
  checkCuda(cudaStreamCreate(&stream), "creating a stream");
  return {stream, cudaStreamDestroy};
}

void synchronize(CUstream_st* stream) {
  checkCuda(cudaStreamSynchronize(stream), "waiting for a stream");
}

bool isCapturing(CUstream_st* stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  checkCuda(cudaStreamIsCapturing(stream, &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

std::shared_ptr<CUevent_st> createEvent() {
  cudaEvent_t event = nullptr;
  checkCuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  return {event, cudaEventDestroy};
}

void record(CUevent_st* event, CUstream_st* stream) {
  checkCuda(cudaEventRecord(event, stream), "recording an event");
}

void wait(CUstream_st* stream, CUevent_st* event) {
  checkCuda(cudaStreamWaitEvent(stream, event), "waiting for an event");
}

std::shared_ptr<CUevent_st> recordTime(CUstream_st* stream) {
  cudaEvent_t made = nullptr;
  checkCuda(cudaEventCreate(&made), "creating an event");
  std::shared_ptr<CUevent_st> event(made, cudaEventDestroy);
  record(made, stream);
  return event;
}

bool hasPassed(CUevent_st* event) {
  // Otherwise the question would break a capture that is under way on another stream.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  const cudaError_t status = cudaEventQuery(event);
  cudaThreadExchangeStreamCaptureMode(&mode);
  if (status != cudaErrorNotReady) checkCuda(status, "querying an event");
  return status == cudaSuccess;
}

double secondsBetween(CUevent_st* start, CUevent_st* end) {
  if (!hasPassed(end)) checkCuda(cudaEventSynchronize(end), "waiting for an event");
  float milliseconds = 0;
  checkCuda(cudaEventElapsedTime(&milliseconds, start, end), "timing two events");
  return milliseconds / 1e3;
}

void pushRange(const char* name) noexcept { nvtxRangePushA(name); }

void popRange() noexcept { nvtxRangePop(); }

// Only a profiler makes domains.
bool showsRanges() {
  return lasting([] { return nvtxDomainCreateA("paddle_like") != nullptr; });
}

std::shared_ptr<void> allocate(size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    fail("out of memory on {}: {} bytes are needed and {} are free", Place::gpu().toString(), bytes,
         gpuFreeBytes());
  }
  checkCuda(status, "allocating GPU memory");
  return {data, cudaFree};
}

std::shared_ptr<void> allocatePinned(size_t bytes) {
  void* data = nullptr;
  checkCuda(cudaHostAlloc(&data, bytes, cudaHostAllocPortable),
            fmt::format("allocating {} bytes of pinned host memory", bytes).c_str());
  return {data, cudaFreeHost};
}

std::shared_ptr<void> pin(void* data, size_t bytes) {
  checkCuda(cudaHostRegister(data, bytes, cudaHostRegisterPortable),
            fmt::format("pinning {} bytes of host memory", bytes).c_str());
  return {data, cudaHostUnregister};
}

void copyRows(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t rowBytes,
              size_t rows, CUstream_st* stream) {
  if (rows > 1 && toPitch <= INT_MAX && fromPitch <= INT_MAX) {
    checkCuda(
        cudaMemcpy2DAsync(to, toPitch, from, fromPitch, rowBytes, rows, cudaMemcpyDefault, stream),
        "copying to or from a GPU");
    return;
  }
  for (size_t row = 0; row < rows; ++row) {
    checkCuda(cudaMemcpyAsync(static_cast<char*>(to) + row * toPitch,
                              static_cast<const char*>(from) + row * fromPitch, rowBytes,
                              cudaMemcpyDefault, stream),
              "copying to or from a GPU");
  }
}

}  // namespace runtime
}  // namespace paddle
