// Norms and dot products run down whole columns, and in single precision long ones lose digits
// whether our kernels or a library's add them.
#pragma once

#include "paddle/function/product/blas/Combination.h"
#include "paddle/function/qr/QrOp.h"

namespace paddle {

bool isTooTallForItsPrecision(const QrProblem& problem);

/// Runs `solve` on copies in double precision, and rounds the results.
void solveInDouble(const QrProblem& problem, void (*solve)(const QrProblem&, Workspace&),
                   Combine combine, Workspace& workspace);

}  // namespace paddle
