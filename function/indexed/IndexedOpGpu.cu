#include "paddle/function/indexed/IndexedOp.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

// One thread takes one output, and adds its terms in order.
template <class T>
__global__ void computeIndexed(const IndexedProblem<T> problem) {
  if (gridThread() < problem.out.extent(0)) problem.compute(static_cast<int64_t>(gridThread()));
}

}  // namespace

template <class T>
void indexedOnGpu(const IndexedProblem<T>& problem) {
  constexpr int kThreads = 256;
  launch(computeIndexed<T>, blocksFor(problem.out.extent(0), kThreads), kThreads, problem);
}

template void indexedOnGpu(const IndexedProblem<float>&);
template void indexedOnGpu(const IndexedProblem<double>&);

}  // namespace paddle
