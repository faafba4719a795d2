// The source and launch of each task's kernel. Writing them needs no GPU and no CUDA toolkit.
#pragma once

#include "paddle/function/contract/Schedule.h"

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

size_t plainSplits(const Nest& nest);
size_t tiledSplits(const Nest& nest, ValueType type);

/// What the plain and the tiled kernel share: the struct Args, and `Group::at`. Extents and strides
/// are arguments, so only the number of loops in each group is compiled in.
GpuKernel nestKernel(const Nest& nest, const GpuTraits& traits);

}  // namespace paddle::contract
