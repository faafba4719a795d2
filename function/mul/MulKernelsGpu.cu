#include "paddle/function/mul/MulKernelsGpu.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/function/product/blas/ScalesGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;

template <class T>
__global__ void gatherValues(Value<T>* to, const Loose<T>* from, const int* positions,
                             uint64_t count, bool conj, Value<T> one) {
  const uint64_t i = gridThread();
  if (i >= count) return;
  to[i] = from == nullptr
              ? one
              : conjugateIf(conj, Value<T>(from[positions == nullptr ? i : positions[i]]));
}

__device__ int rowOf(int entry, const int* offsets, int rows) {
  int row = 0;
  for (int end = rows; end - row > 1;) {
    const int middle = row + (end - row) / 2;
    (offsets[middle] <= entry ? row : end) = middle;
  }
  return row;
}

// One thread for each entry of C.
template <class T>
__global__ void sampleProduct(Sampled<T> p, const int* offsets, int rows, uint64_t entries) {
  const uint64_t entry = gridThread();
  if (entry >= entries) return;
  const int row = rowOf(static_cast<int>(entry), offsets, rows);
  const Value<T>* a = p.a + row * p.aStride;
  const Value<T>* b = p.b + p.indices[entry] * p.bStride;
  Value<T> sum{};
  for (int64_t k = 0; k < p.length; ++k)
    sum = multiplyAdd(conjugateIf(p.aConj, a[k]), conjugateIf(p.bConj, b[k]), sum);
  p.scales.write(p.c[entry], sum);
}

// One thread block for each entry of C. A thread adds a few terms at a time to its total.
template <class T>
__global__ void __launch_bounds__(1024) sampleLongSum(Sampled<T> p, const int* offsets, int rows) {
  constexpr int kTerms = 64;
  __shared__ WideValue<T> ofWarps[kWarpSize];
  const auto entry = static_cast<int>(blockIdx.x);
  const Value<T>* a = p.a + rowOf(entry, offsets, rows) * p.aStride;
  const Value<T>* b = p.b + p.indices[entry] * p.bStride;
  const int64_t threads = blockDim.x;
  WideValue<T> total{};
  for (int64_t begin = threadIdx.x; begin < p.length; begin += kTerms * threads) {
    const int64_t end = min(begin + kTerms * threads, p.length);
    Value<T> sum{};
#pragma unroll 8
    for (int64_t k = begin; k < end; k += threads)
      sum = multiplyAdd(conjugateIf(p.aConj, a[k]), conjugateIf(p.bConj, b[k]), sum);
    total = total + widened(sum);
  }
  total = sumOverLanes(total);
  if (threadIdx.x % kWarpSize == 0) ofWarps[threadIdx.x / kWarpSize] = total;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < threads / kWarpSize; ++warp) total = total + ofWarps[warp];
  Value<T> sum;
  roundInto(sum, total);
  p.scales.write(p.c[entry], sum);
}

}  // namespace

void gatherValuesOnGpu(const MulProblem& problem, const SparseLines& lines, void* values) {
  const uint64_t count = lines.indices.size();
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    launch(gatherValues<T>, blocksFor(count, kThreads), kThreads, static_cast<Value<T>*>(values),
           static_cast<const Loose<T>*>(problem.a().data),
           static_cast<const int*>(lines.positions.data()), count, problem.a().conj,
           GpuType<T>::from(1));
  });
}

void sampledInOrderKernel(const MulProblem& problem, const SparseLines& lines) {
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const uint64_t entries = lines.indices.size();
    launch(sampleProduct<T>, blocksFor(entries, kThreads), kThreads, Sampled<T>(problem, lines),
           lines.offsets.data<const int>(), static_cast<int>(problem.m()), entries);
  });
}

void sampledInBlocksKernel(const MulProblem& problem, const SparseLines& lines) {
  visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    launch(sampleLongSum<T>, lines.indices.size(), problem.k() < 1 << 16 ? 128 : 1024,
           Sampled<T>(problem, lines), lines.offsets.data<const int>(),
           static_cast<int>(problem.m()));
  });
}

}  // namespace paddle
