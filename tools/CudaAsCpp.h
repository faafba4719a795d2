// Lets clang-tidy read a .cu file as plain C++, since it cannot parse a current toolkit as CUDA.
// The toolkit's headers already drop __global__ and its kin for a host compiler.
#pragma once

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <cmath>

#undef __launch_bounds__
#define __launch_bounds__(...)

using std::fma;
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}
void __syncthreads();
int __popcll(unsigned long long value);
double rsqrt(double value) noexcept;
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int laneMask);
