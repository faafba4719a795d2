#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <vector>

#include "paddle/math/gpu/Cuda.h"
#include "paddle/math/gpu/Libraries.h"

namespace paddle {

/// A function of those libraries, and where calls to it jump to.
struct LateSymbol {
  const char* name;
  void* address;
};

/// cmake/LateSymbols.cmake writes this list, which ends with a null name.
extern "C" __attribute__((weak, visibility("hidden"))) LateSymbol paddleLateSymbols[];

namespace {

constexpr int kMajor = CUDART_VERSION / 1000;

// NVIDIA's wheels put their libraries beside the Python package that holds this one.
std::filesystem::path folderOfWheels() {
  Dl_info own{};
  dladdr(reinterpret_cast<const void*>(&folderOfWheels), &own);
  return std::filesystem::path(own.dli_fname).parent_path() /
         fmt::format("../nvidia/cu{}/lib", kMajor);
}

}  // namespace

std::string loadCudaLibraries() {
  if (static_cast<LateSymbol*>(paddleLateSymbols) == nullptr) return "";
  const std::filesystem::path wheels = folderOfWheels();
  // NVRTC opens this one by its bare name, which finds a wheel's only once it is loaded.
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(wheels, absent)) {
    if (file.path().filename().string().rfind("libnvrtc-builtins.so.", 0) == 0)
      dlopen(file.path().c_str(), RTLD_LAZY);
  }
  std::vector<void*> libraries;
  for (const auto& [name, version] : {std::pair("cublas", CUBLAS_VER_MAJOR),
                                      {"cusparse", CUSPARSE_VER_MAJOR},
                                      {"cusolver", CUSOLVER_VER_MAJOR},
                                      {"nvrtc", kMajor}}) {
    const std::string file = fmt::format("lib{}.so.{}", name, version);
    // The bare name could find another version: CUDA 12's cuSPARSE has the same one as CUDA 13's.
    void* library = dlopen(
        (std::filesystem::exists(wheels / file, absent) ? (wheels / file).string() : file).c_str(),
        RTLD_LAZY);
    if (library == nullptr)
      return fmt::format("{}; pip install 'paddle_like[cuda]' brings CUDA's libraries", dlerror());
    libraries.push_back(library);
  }
  for (LateSymbol* symbol = paddleLateSymbols; symbol->name != nullptr; ++symbol) {
    for (void* library : libraries) {
      if (symbol->address == nullptr) symbol->address = dlsym(library, symbol->name);
    }
    if (symbol->address == nullptr)
      return fmt::format("CUDA's libraries lack {}; pip install -U 'paddle_like[cuda]' renews them",
                         symbol->name);
  }
  return "";
}

}  // namespace paddle
