// The GPU's sparse products. MulKernels says what each may assume.
#pragma once

#include "paddle/function/product/blas/MulProblem.h"

namespace paddle {

void orderValuesOnGpu(MulProblem& problem, Workspace& workspace);
void sparseTimesDenseOnGpu(MulProblem problem, Workspace& workspace);
void sampledOnGpu(MulProblem problem, Workspace& workspace);

}  // namespace paddle
