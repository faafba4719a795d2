#include "paddle/function/mul/MulOp.h"
#include "paddle/function/mul/MulRoute.h"
#include "paddle/function/mul/MulSparseGpu.h"
#include "paddle/function/product/gpu/RunnerGpu.h"

namespace paddle {

void MulOp::gpu(const MulProblem& problem, Workspace& workspace) {
  if (problem.pattern) workspace.keepForGraph(problem.pattern);
  routeProduct(problem,
               {combineOnGpu, denseOnGpu, sparseTimesDenseOnGpu, sampledOnGpu, orderValuesOnGpu},
               workspace);
}

}  // namespace paddle
