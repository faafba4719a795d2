#include "paddle/function/inverse/Cofactors.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;

template <class T>
struct Run {
  T* data;
  int64_t itemStride;
  int64_t rowStride;
  int64_t colStride;
};

// One thread inverts one matrix. The block moves its matrices through shared memory, so that
// neighbouring threads touch neighbouring entries.
template <class T, int kSide>
__global__ void invertMatrices(Run<T> input, Run<T> inverse, Run<T> determinant, int64_t count) {
  constexpr int kEntries = kSide * kSide;
  __shared__ T matrices[kThreads][kEntries | 1];
  const int64_t first = int64_t{blockIdx.x} * kThreads;
  const auto forEachEntry = [&](const Run<T>& run, const auto& visit) {
#pragma unroll
    for (int turn = 0; turn < kEntries; ++turn) {
      const int item = (turn * kThreads + static_cast<int>(threadIdx.x)) / kEntries;
      const int i = (turn * kThreads + static_cast<int>(threadIdx.x)) % kEntries;
      if (first + item >= count) continue;
      visit(matrices[item][i], run.data[(first + item) * run.itemStride +
                                        i / kSide * run.rowStride + i % kSide * run.colStride]);
    }
  };
  forEachEntry(input, [](T& own, const T& stored) { own = stored; });
  __syncthreads();
  if (first + threadIdx.x < count) {
    const T found = invertSmall<kSide>(matrices[threadIdx.x]);
    if (determinant.data != nullptr)
      determinant.data[(first + threadIdx.x) * determinant.itemStride] = found;
  }
  __syncthreads();
  if (inverse.data != nullptr) forEachEntry(inverse, [](const T& own, T& stored) { stored = own; });
}

}  // namespace

void InverseOp::gpu(const InverseProblem& problem, Workspace& /*workspace*/) {
  visitSmallMatrix(problem, [&](auto zero, auto side) {
    using T = decltype(zero);
    forEachRun(problem.batch, size_t{1} << 36, [&](const Loop& items, const LoopOffsets& offsets) {
      const auto runOf = [&](const SmallMatrices& matrices, size_t i) {
        return Run<T>{
            matrices.data == nullptr ? nullptr : static_cast<T*>(matrices.data) + offsets[i],
            items.strides[i], matrices.rowStride, matrices.colStride};
      };
      launch(invertMatrices<T, decltype(side)::value>, blocksFor(items.extent, kThreads), kThreads,
             runOf(problem.input, 0), runOf(problem.inverse, 1), runOf({problem.determinant}, 2),
             items.extent);
    });
  });
}

}  // namespace paddle
