// The CPU's sparse products. MulKernels says what each may assume.
#pragma once

#include "paddle/function/product/blas/MulProblem.h"

namespace paddle {

void sparseTimesDenseOnCpu(MulProblem problem, Workspace& workspace);
void sampledOnCpu(MulProblem problem, Workspace& workspace);

}  // namespace paddle
