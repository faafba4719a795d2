// What every kernel file needs: complex numbers on the device, and a checked launch.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>

#include "paddle/math/Stream.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {

/// Aligned to its size by default, so that it loads in one access. A caller's array promises only
/// `kAlignment = sizeof(R)`.
template <class R, size_t kAlignment = 2 * sizeof(R)>
struct alignas(kAlignment) GpuComplex {
  R re;
  R im;

  template <size_t kOther>
  __host__ __device__ operator GpuComplex<R, kOther>() const {
    return {re, im};
  }
};

/// `Value` is T as kernels compute with it; `Loose` is the same at any address that C++ allows T.
template <class T>
struct GpuType {
  using Value = T;
  using Loose = T;
  static Value from(complex128 value) { return static_cast<T>(value.real()); }
};
template <class R>
struct GpuType<std::complex<R>> {
  using Value = GpuComplex<R>;
  using Loose = GpuComplex<R, sizeof(R)>;
  static Value from(complex128 value) {
    return {static_cast<R>(value.real()), static_cast<R>(value.imag())};
  }
};

template <class R>
__device__ R multiplyAdd(R a, R b, R sum) {
  return fma(a, b, sum);
}
template <class R>
__device__ GpuComplex<R> multiplyAdd(GpuComplex<R> a, GpuComplex<R> b, GpuComplex<R> sum) {
  return {fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im))};
}

template <class R>
__device__ GpuComplex<R> operator*(GpuComplex<R> a, GpuComplex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class R>
__device__ GpuComplex<R> operator+(GpuComplex<R> a, GpuComplex<R> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class R>
__device__ R conjugateIf(bool /*conjugate*/, R value) {
  return value;
}
template <class R>
__device__ GpuComplex<R> conjugateIf(bool conjugate, GpuComplex<R> value) {
  return {value.re, conjugate ? -value.im : value.im};
}

/// Without a branch, and without taking either's address.
template <class R>
__device__ R choose(bool first, R a, R b) {
  return first ? a : b;
}
template <class R>
__device__ GpuComplex<R> choose(bool first, GpuComplex<R> a, GpuComplex<R> b) {
  return {first ? a.re : b.re, first ? a.im : b.im};
}

constexpr int kWarpSize = 32;

/// All lanes of the warp must call it.
__device__ inline bool anyLane(bool vote) { return __ballot_sync(~0U, vote) != 0; }

/// The value of lane `own ^ laneMask`. All lanes of `members` must call it.
template <class R>
__device__ R shuffleXor(R value, int laneMask, unsigned members = ~0U) {
  return __shfl_xor_sync(members, value, laneMask);
}
template <class R>
__device__ GpuComplex<R> shuffleXor(GpuComplex<R> value, int laneMask, unsigned members = ~0U) {
  return {shuffleXor(value.re, laneMask, members), shuffleXor(value.im, laneMask, members)};
}

/// Gives each of `lanes` neighbouring lanes the sum of their values.
template <class Value>
__device__ Value sumOverLanes(Value value, int lanes = kWarpSize, unsigned members = ~0U) {
  for (int apart = lanes / 2; apart > 0; apart /= 2)
    value = value + shuffleXor(value, apart, members);
  return value;
}

/// The memory that `launchWithShared` asks for.
template <class V>
__device__ V* sharedValues() {
  extern __shared__ uint4 sharedMemory[];  // NOLINT(clang-diagnostic-undefined-internal)
  return reinterpret_cast<V*>(sharedMemory);
}

/// The value that lies `address` bytes into that memory.
template <class V>
__device__ __forceinline__ V& sharedAt(unsigned address) {
  return *reinterpret_cast<V*>(sharedValues<char>() + address);
}

__device__ inline uint64_t gridThread() { return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline uint64_t gridThreads() { return uint64_t{gridDim.x} * blockDim.x; }

/// Blocks for `items` at `perBlock` each. Past the grid's limit a kernel must loop, which only
/// matters where it can have more items than a GPU has bytes.
inline unsigned blocksFor(uint64_t items, uint64_t perBlock) {
  return static_cast<unsigned>(std::min<uint64_t>((items + perBlock - 1) / perBlock, INT_MAX));
}

template <class... Parameters, class... Args>
void launchOn(cudaStream_t stream, void (*kernel)(Parameters...), dim3 blocks, unsigned threads,
              const Args&... args) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = threads;
  config.stream = stream;
  checkCuda(cudaLaunchKernelEx(&config, kernel, args...), "launching a kernel");
}

/// Launches on the current stream, with up to `maxSharedBytes()` of dynamic shared memory.
template <class... Parameters, class... Args>
void launchWithShared(void (*kernel)(Parameters...), unsigned blocks, unsigned threads,
                      size_t sharedBytes, const Args&... args) {
  // Always the most, since threads may launch one kernel with different sizes.
  checkCuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(maxSharedBytes())),
            "asking for shared memory");
  const cudaLaunchConfig_t config{blocks, threads, sharedBytes, Stream().handle()};
  checkCuda(cudaLaunchKernelEx(&config, kernel, args...), "launching a kernel");
}

/// Launches on the current stream.
template <class... Parameters, class... Args>
void launch(void (*kernel)(Parameters...), dim3 blocks, unsigned threads, const Args&... args) {
  launchOn(Stream().handle(), kernel, blocks, threads, args...);
}

}  // namespace paddle
