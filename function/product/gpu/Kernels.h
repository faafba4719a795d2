// The source and launch of each task's kernel. Writing them needs no GPU and no CUDA toolkit.
#pragma once

#include "paddle/function/product/plan/Schedule.h"

namespace paddle::contract {

/// The kernel is called `contract`. Its one argument holds the buffers' addresses, then the words.
struct GpuKernel {
  std::string source;
  /// -1 is for a null address.
  std::vector<int> buffers;
  std::vector<int64_t> words;
  size_t blocks = 1;
  size_t threads = 1;
  size_t sharedBytes = 0;
};

struct GpuTraits {
  ValueType type;
  /// Whether every argument is aligned to its whole elements.
  bool aligned;
  /// The most shared memory that a thread block may have.
  size_t sharedBytes;

  size_t elementBytes() const { return sizeOfValuType(type); }
  bool isDouble() const { return partTypeOf(type) == VALUE_TYPE_DOUBLE; }
  /// Defines the types T and R, and the arithmetic on them.
  std::string prelude() const;
};

struct GpuPlan {
  Schedule schedule;
  /// For each task, unless cuBLAS runs it.
  std::vector<std::optional<GpuKernel>> kernels;
};

constexpr size_t kH100SharedBytes = size_t{227} << 10;

GpuPlan planForGpu(const Program& statements, const std::vector<void*>& addresses,
                   size_t sharedBytes = kH100SharedBytes);

GpuKernel chainKernel(const Chain& chain, const GpuTraits& traits);
GpuKernel plainKernel(const Nest& nest, const GpuTraits& traits);
GpuKernel tiledKernel(const Nest& nest, const GpuTraits& traits);
GpuKernel streamedKernel(const Nest& nest, const GpuTraits& traits);

size_t streamedSplits(const Nest& nest);
size_t plainSplits(const Nest& nest);
size_t tiledSplits(const Nest& nest, ValueType type);

/// What the kernels for nests share: the struct Args, and `Group::at`. Extents and strides
/// are arguments, so only the number of loops in each group is compiled in.
GpuKernel nestKernel(const Nest& nest, const GpuTraits& traits);

/// A warp adds an 8 x 4 matrix times a 4 x 8 one to two sums in each lane. Lane 4q + k holds row q
/// of the left one's column k, row k of the right one's column q, and row q of the sums' columns 2k
/// and 2k + 1.
constexpr const char* kSmallFp64Product = R"(
__device__ void addSmallFp64Product(double* sums, double left, double right) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(sums[0]), "+d"(sums[1]) : "d"(left), "d"(right));
#else
  for (int k = 0; k < 4; ++k) {
    const double own = __shfl_sync(~0U, left, k, 4);
    for (int j = 0; j < 2; ++j) sums[j] = fma(own, __shfl_sync(~0U, right, threadIdx.x % 4 * 8 + 4 * j + k), sums[j]);
  }
#endif
}
)";

}  // namespace paddle::contract
