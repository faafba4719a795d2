// What this machine offers.
#pragma once

#include <cstddef>
#include <string>

namespace paddle {

/// The number of GPUs. It is 0 without a driver, or without a build with CUDA.
int gpuCount();
/// The reason that `gpuCount()` is 0, or else an empty string.
std::string whyNoGpu();
/// Throws if there is no GPU.
void requireGpu();

/// What a GPU is.
struct GpuInfo {
  std::string name;        ///< The model, as its driver names it.
  int major = 0;           ///< The compute capability, before its point.
  int minor = 0;           ///< The compute capability, after its point.
  size_t memoryBytes = 0;  ///< All of its memory, free or not.
  /// Its 16 bytes, which are the same in every process.
  std::string uuid;
};
/// Describes the GPU of this number, counted from 0. Throws if there is none.
GpuInfo gpuInfo(int id);
/// Bytes that are free on the current GPU.
size_t gpuFreeBytes();

/// Bytes that the host can give without swapping, within this process's control group.
size_t hostFreeBytes();

/// What the CPU's functions run on.
struct CpuInfo {
  std::string blasCore;            ///< The processor whose kernels OpenBLAS chose.
  std::string blasConfig;          ///< OpenBLAS's version and build options.
  std::string vectorInstructions;  ///< The instruction set that the library's own kernels chose.
  int threads = 0;                 ///< How many threads a call may use.
};
/// Describes the CPU as this process uses it.
CpuInfo cpuInfo();

/// The version of the library that is linked, as "major.minor.patch".
const char* libraryVersion();

}  // namespace paddle
