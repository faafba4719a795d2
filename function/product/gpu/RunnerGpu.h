// What MulOp and Contract run on the GPU.
#pragma once

#include "paddle/function/product/blas/MulProblem.h"
#include "paddle/function/product/plan/Runner.h"

namespace paddle {
namespace contract {

Runner prepareOnGpu(const Program& statements, const std::vector<void*>& addresses);

}  // namespace contract

/// A dense product with no extent of 0, by cuBLAS or as a contraction, whichever suits its shape.
void denseOnGpu(const MulProblem& problem, Workspace& workspace);

}  // namespace paddle
