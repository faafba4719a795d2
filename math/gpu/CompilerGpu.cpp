#include <fmt/ranges.h>

#include <glog/logging.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>

#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"
#include "paddle/math/gpu/Compiler.h"
#include "paddle/math/io/DiskCache.h"

namespace paddle {
namespace {

void checkNvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail("NVRTC failed: {}", nvrtcGetErrorString(status));
}

// A GPU that is newer than NVRTC gets PTX for the newest architecture that it knows. So does one
// that pretends to be older.
std::string targetFor(int architecture) {
  int count = 0;
  checkNvrtc(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  checkNvrtc(nvrtcGetSupportedArchs(known.data()));
  const auto above = std::upper_bound(known.begin(), known.end(), architecture);
  if (above == known.begin()) fail("this version of NVRTC cannot compile for sm_{}", architecture);
  const bool native = above[-1] == architecture && std::getenv("PADDLE_LIKE_TEST_PTX") == nullptr;
  return fmt::format("{}_{}", native ? "sm" : "compute", above[-1]);
}

std::string runNvrtc(const std::string& source, const std::vector<const char*>& options,
                     bool native) {
  nvrtcProgram created = nullptr;
  checkNvrtc(nvrtcCreateProgram(&created, source.c_str(), "generated.cu", 0, nullptr, nullptr));
  const std::shared_ptr<_nvrtcProgram> program(created,
                                               [](nvrtcProgram own) { nvrtcDestroyProgram(&own); });
  const auto read = [&](auto sizeOf, auto copy) {
    size_t size = 0;
    checkNvrtc(sizeOf(created, &size));
    std::string bytes(size, '\0');
    checkNvrtc(copy(created, bytes.data()));
    return bytes;
  };
  if (nvrtcCompileProgram(created, static_cast<int>(options.size()), options.data()) !=
      NVRTC_SUCCESS)
    fail("NVRTC could not compile a kernel: {}",
         read(nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  return native ? read(nvrtcGetCUBINSize, nvrtcGetCUBIN) : read(nvrtcGetPTXSize, nvrtcGetPTX);
}

cudaKernel_t load(const std::string& code, const char* name, int gpu) {
  cudaLibrary_t library = nullptr;
  checkCuda(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
            "loading a generated kernel");
  cudaKernel_t kernel = nullptr;
  checkCuda(cudaLibraryGetKernel(&kernel, library, name), "finding a generated kernel");
  cudaFuncAttributes attributes{};
  checkCuda(cudaFuncGetAttributes(&attributes, static_cast<const void*>(kernel)),
            "reading a kernel's properties");
  const int spare =
      static_cast<int>(maxSharedBytes()) - static_cast<int>(attributes.sharedSizeBytes);
  checkCuda(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            spare, gpu),
            "asking for shared memory");
  return kernel;
}

}  // namespace

std::string compileSource(const std::string& source, int architecture) {
  const std::string target = targetFor(architecture);
  const std::string targetOption = "--gpu-architecture=" + target;
  const std::vector<const char*> options = {targetOption.c_str(), "--std=c++17", "--minimal",
                                            "--disable-warnings"};
  int major = 0;
  int minor = 0;
  checkNvrtc(nvrtcVersion(&major, &minor));
  const std::string key =
      fmt::format("NVRTC {}.{} {}\n{}", major, minor, fmt::join(options, " "), source);
  const std::string folder = cacheFolder();
  if (std::optional<std::string> cached = readCached(folder, key)) return *std::move(cached);
  CALL_LOG(1) << "  compiling a kernel for " << target;
  std::string code = runNvrtc(source, options, target[0] == 's');
  writeCached(folder, key, code);
  return code;
}

std::vector<cudaKernel_t> loadKernels(const std::vector<std::string>& sources, const char* name) {
  static GrowingTable<cudaKernel_t> loaded;
  const int gpu = Place::gpu().id;
  const auto keyOf = [gpu](const std::string& source) { return fmt::format("{} {}", gpu, source); };
  const auto isLoaded = [&](const std::string& source) {
    return loaded.find(keyOf(source)) != nullptr;
  };
  const int architecture = 10 * gpuAttribute(cudaDevAttrComputeCapabilityMajor) +
                           gpuAttribute(cudaDevAttrComputeCapabilityMinor);
  std::vector<std::string> missing;
  for (const std::string& source : sources) {
    if (!isLoaded(source) && std::count(missing.begin(), missing.end(), source) == 0)
      missing.push_back(source);
  }

  std::vector<std::string> codes(missing.size());
  std::vector<std::exception_ptr> faults(missing.size());
  parallelTasks(missing.size(), [&](size_t i) {
    try {
      codes[i] = compileSource(missing[i], architecture);
    } catch (...) {
      faults[i] = std::current_exception();
    }
  });

  for (size_t i = 0; i < missing.size(); ++i) {
    if (faults[i]) std::rethrow_exception(faults[i]);
    if (!isLoaded(missing[i])) loaded.insert(keyOf(missing[i]), load(codes[i], name, gpu));
  }
  std::vector<cudaKernel_t> kernels;
  kernels.reserve(sources.size());
  for (const std::string& source : sources) kernels.push_back(*loaded.find(keyOf(source)));
  return kernels;
}

}  // namespace paddle
