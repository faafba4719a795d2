#include "paddle/function/indexed/IndexedOp.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

// One thread takes one output, and adds its terms in order.
template <class T>
__global__ void computeIndexed(const IndexedProblem problem) {
  const auto i = static_cast<int64_t>(gridThread());
  if (i < problem.out.size) problem.compute<T>(i);
}

}  // namespace

void IndexedOp::gpu(const IndexedProblem& problem, Workspace& /*workspace*/) {
  constexpr int kThreads = 256;
  if (problem.out.size == 0) return;
  visitTypeAmong<float, double>(problem.type, [&](auto zero) {
    launch(computeIndexed<decltype(zero)>, blocksFor(problem.out.size, kThreads), kThreads,
           problem);
  });
}

}  // namespace paddle
