// What this machine offers.
#pragma once

#include <cstddef>
#include <string>

namespace paddle {

/// 0 without a GPU, a driver, or a build with CUDA.
int gpuCount();
/// The reason that `gpuCount()` is 0, or else an empty string.
std::string whyNoGpu();
/// Throws if there is no GPU.
void requireGpu();

struct GpuInfo {
  std::string name;
  int major = 0;
  int minor = 0;
  size_t memoryBytes = 0;
  /// Its 16 bytes, which are the same in every process.
  std::string uuid;
};
GpuInfo gpuInfo(int id);
/// Bytes that are free on the current GPU.
size_t gpuFreeBytes();

/// Bytes that the host can give without swapping, within this process's control group.
size_t hostFreeBytes();
/// Bytes that `ulimit` leaves this process, or SIZE_MAX if it sets no limit.
size_t ulimitFreeBytes();

struct CpuInfo {
  std::string blasCore;
  std::string blasConfig;
  std::string vectorInstructions;
  int threads = 0;
};
CpuInfo cpuInfo();

const char* libraryVersion();

}  // namespace paddle
