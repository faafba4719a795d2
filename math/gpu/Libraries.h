#pragma once

#include <string>

namespace paddle {

/// A portable build does not link cuBLAS, cuSOLVER, cuSPARSE and NVRTC, so that it starts quickly,
/// and without them. This loads them, and must succeed before any is called. It returns what went
/// wrong, or nothing. In any other build there is nothing to do.
std::string loadCudaLibraries();

}  // namespace paddle
