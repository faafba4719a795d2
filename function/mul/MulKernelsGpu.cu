#include <cuda_fp16.h>

#include "paddle/function/mul/MulKernelsGpu.h"
#include "paddle/function/mul/MulLayout.h"
#include "paddle/function/mul/ScalesGpu.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;

// One thread for each element of a strided matrix.
template <class T, class Stored>
__global__ void scaleMatrix(Stored* c, uint64_t count, int64_t rowStride, uint64_t cols,
                            int64_t colStride, Scales<T> scales) {
  for (uint64_t i = gridThread(); i < count; i += gridThreads()) {
    Stored& element =
        c[static_cast<int64_t>(i / cols) * rowStride + static_cast<int64_t>(i % cols) * colStride];
    element = Stored(scales.scaled(Loose<T>(element)));
  }
}

template <class T>
__global__ void gatherValues(Value<T>* to, const Loose<T>* from, const int* positions,
                             uint64_t count, bool conj, Value<T> one) {
  const uint64_t i = gridThread();
  if (i >= count) return;
  to[i] = from == nullptr
              ? one
              : conjugateIf(conj, Value<T>(from[positions == nullptr ? i : positions[i]]));
}

// One thread for each entry of C. It finds its row by bisection.
template <class T>
__global__ void sampleProduct(Sampled<T> p, const int* offsets, int rows, uint64_t entries) {
  const uint64_t entry = gridThread();
  if (entry >= entries) return;
  int row = 0;
  for (int end = rows; end - row > 1;) {
    const int middle = row + (end - row) / 2;
    (offsets[middle] <= static_cast<int>(entry) ? row : end) = middle;
  }
  const Value<T>* a = p.a + row * p.aStride;
  const Value<T>* b = p.b + p.indices[entry] * p.bStride;
  Value<T> sum{};
  for (int64_t k = 0; k < p.length; ++k)
    sum = multiplyAdd(conjugateIf(p.aConj, a[k]), conjugateIf(p.bConj, b[k]), sum);
  p.scales.write(p.c[entry], sum);
}

}  // namespace

void scaleOnGpu(const MulProblem& problem, const Loops& loops) {
  Loops outer = loops;
  Loop cols = takeLongestLoop(outer);
  Loop rows = takeLongestLoop(outer);
  if (rows.extent > 1 && std::abs(rows.strides[0]) < std::abs(cols.strides[0]))
    std::swap(rows, cols);
  const uint64_t count = rows.extent * cols.extent;
  const auto scale = [&](auto zero, auto stored) {
    using T = decltype(zero);
    using Stored = decltype(stored);
    for (size_t step = 0; step < loopCount(outer); ++step) {
      launch(scaleMatrix<T, Stored>, blocksFor(count, kThreads), kThreads,
             static_cast<Stored*>(problem.c().data) + loopOffsets(outer, step)[0], count,
             rows.strides[0], cols.extent, cols.strides[0], Scales<T>(problem));
    }
  };
  if (problem.type == VALUE_TYPE_FLOAT16) return scale(0.0F, __half());
  visitBlasType(problem.type, [&](auto zero) { scale(zero, Loose<decltype(zero)>()); });
}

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

}  // namespace paddle
