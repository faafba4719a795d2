// Whether there are GPUs that this build can use, and if not, what to do about it.
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

#include "paddle/math/base/Machine.h"
#include "paddle/math/gpu/Cuda.h"
#include "paddle/math/gpu/Libraries.h"

namespace paddle {
namespace {

struct Census {
  int count = 0;
  std::string obstacle;
};

// Only the child of a fork writes it, while it has one thread.
bool lostByFork = false;

std::string whyNoDevice(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  constexpr int kMajor = CUDART_VERSION / 1000;
  const std::string needed =
      fmt::format("CUDA {} needs driver {} or later", kMajor, kMajor == 12 ? 525 : 580);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver)
    return fmt::format("the driver supports only CUDA {}.{}; {}", driver / 1000, driver % 1000 / 10,
                       needed);
  if (status == cudaSuccess || status == cudaErrorNoDevice)
    return "the driver shows no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  return cudaGetErrorString(status);
}

int architectureOf(int gpu) {
  int major = 0;
  int minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu);
  return 10 * major + minor;
}

Census takeCensus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) return {0, whyNoDevice(status)};
  pthread_atfork(nullptr, nullptr, [] { lostByFork = true; });
  int newest = 0;
  for (int gpu = 0; gpu < count; ++gpu) newest = std::max(newest, architectureOf(gpu));
  if (newest < PADDLE_LIKE_LEAST_ARCHITECTURE) {
    return {0, fmt::format("the GPU is sm_{0}, but this build has code from sm_{1} on; build it "
                           "with CUDAARCHS={0}",
                           newest, PADDLE_LIKE_LEAST_ARCHITECTURE)};
  }
  const std::string obstacle = loadCudaLibraries();
  return {obstacle.empty() ? count : 0, obstacle};
}

const Census& census() {
  static const Census found = takeCensus();
  return found;
}

}  // namespace

int gpuCount() { return lostByFork ? 0 : census().count; }

std::string whyNoGpu() {
  return lostByFork ? "CUDA does not work after a fork; spawn the process instead"
                    : census().obstacle;
}

}  // namespace paddle
