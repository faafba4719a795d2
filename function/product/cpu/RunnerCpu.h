// What MulOp and Contract run on the CPU.
#pragma once

#include "paddle/function/product/blas/MulProblem.h"
#include "paddle/function/product/plan/Runner.h"

namespace paddle {
namespace contract {

Runner prepareOnCpu(const Program& statements, const std::vector<void*>& addresses);

}  // namespace contract

/// A dense product with no extent of 0, by OpenBLAS or as a contraction, whichever suits its shape.
void denseOnCpu(const MulProblem& problem, Workspace& workspace);

}  // namespace paddle
