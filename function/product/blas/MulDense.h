// Fits a dense product of any layout and size to a BLAS, shared by OpenBLAS and cuBLAS.
#pragma once

#include <climits>

#include "paddle/function/product/blas/Combination.h"
#include "paddle/function/product/blas/MulProblem.h"

namespace paddle {

/// How a row-major GEMM reads an operand.
struct GemmLayout {
  bool trans = false;
  int leading = 0;
};
using GemmLayouts = std::array<GemmLayout, 3>;

struct GemmLibrary {
  /// Runs the whole batch. C is not transposed, a conjugated factor is, and every extent fits an
  /// int.
  void (*gemm)(const MulProblem&, const GemmLayouts&, Workspace&);
  Combine combine;
  /// Whether it can follow negative batch strides, and take a complex number at an address aligned
  /// only to its parts.
  bool lenient;
  /// The largest extent and leading dimension that it takes.
  size_t limit = INT_MAX;
};

/// Gives the library long sums in blocks, and copies only those operands that it cannot read where
/// they are.
void multiplyDense(MulProblem problem, const GemmLibrary& library, Workspace& workspace);

GemmLibrary openBlasLibrary();
/// Only in a build with CUDA.
GemmLibrary cublasLibrary();

}  // namespace paddle
