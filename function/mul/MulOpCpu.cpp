#include "paddle/function/mul/MulHalfCpu.h"
#include "paddle/function/mul/MulRoute.h"
#include "paddle/function/mul/MulSparseCpu.h"
#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/cpu/RunnerCpu.h"

namespace paddle {

void MulOp::cpu(const MulProblem& problem, Workspace& workspace) {
  if (isHalfType(problem.type)) return multiplyHalves(problem, workspace);
  routeProduct(problem, {combineOnCpu, denseOnCpu, sparseTimesDenseOnCpu, sampledOnCpu}, workspace);
}

}  // namespace paddle
