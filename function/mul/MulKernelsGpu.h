// Our own GPU kernels for MulOp. All are deterministic: no two threads add to one element.
#pragma once

#include "paddle/function/product/blas/MulProblem.h"

namespace paddle {

/// Writes sparse A's values to `values` in the order of `lines`, conjugated if A is.
void gatherValuesOnGpu(const MulProblem& problem, const SparseLines& lines, void* values);

/// A's data are its values as gathered. B is aligned, with contiguous rows.
void sparseTimesDenseKernel(const MulProblem& problem, const SparseLines& lines,
                            Workspace& workspace);

/// A and B are aligned, with contiguous rows and columns respectively. The second adds its terms in
/// ascending order, and the third is for long sums.
void sampledRowsKernel(const MulProblem& problem, const SparseLines& lines);
void sampledInOrderKernel(const MulProblem& problem, const SparseLines& lines);
void sampledInBlocksKernel(const MulProblem& problem, const SparseLines& lines);

}  // namespace paddle
