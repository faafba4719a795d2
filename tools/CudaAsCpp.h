// Lets clang-tidy read a .cu file as plain C++, since it cannot parse a current toolkit as CUDA.
// The toolkit's headers already drop __global__ and its kin for a host compiler.
#pragma once

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <algorithm>
#include <cmath>

#undef __launch_bounds__
#define __launch_bounds__(...)

using std::fma, std::isinf, std::isnan;
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}
using std::fabs, std::fmax, std::ldexp, std::copysign, std::sqrt, std::min;
int __dp4a(int a, int b, int sum);
int atomicAdd(int* address, int value);
int atomicMax(int* address, int value);
void __syncthreads();
int __syncthreads_or(int vote);
void __syncwarp(unsigned mask = ~0U);
double __longlong_as_double(long long value);
long long __double_as_longlong(double value);
unsigned long long atomicMax(unsigned long long* address, unsigned long long value);
float __uint_as_float(unsigned value);
unsigned __float_as_uint(float value);
int __popc(unsigned value);
int __popcll(unsigned long long value);
double rsqrt(double value) noexcept;
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int laneMask);
template <class T>
T __shfl_sync(unsigned mask, T value, int lane);
unsigned __ballot_sync(unsigned mask, bool vote);
unsigned __isGlobal(const void* address);
unsigned __isShared(const void* address);
void __trap();
int __ffs(int value);
int __clz(int value);
int __ldcs(const int* address);
