// Compiles CUDA source at run time, with NVRTC. Only for code that is built with a CUDA toolkit.
#pragma once

#include <string>
#include <vector>

#include "paddle/math/gpu/Cuda.h"

namespace paddle {

/// Code for an architecture such as 90, from the disk cache if it is there. It needs no GPU.
std::string compileSource(const std::string& source, int architecture);

/// The `extern "C"` kernel of this name in each source, for the current GPU, and allowed all of its
/// shared memory. Kernels stay loaded until the process ends.
std::vector<cudaKernel_t> loadKernels(const std::vector<std::string>& sources, const char* name);

}  // namespace paddle
