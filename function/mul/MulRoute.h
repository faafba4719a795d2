// Which kind of product a call of MulOp is, decided alike for the CPU and the GPU.
#pragma once

#include "paddle/function/product/blas/MulLayout.h"

namespace paddle {

/// A sampled product with K below this sums in ascending order on both devices. Paddle's tests
/// need that, to agree with the dense product within 4 units in the last place.
constexpr size_t kAscendingSumLength = 32;

/// The kinds of product that a device has code for.
struct MulKernels {
  Combine combine;
  void (*dense)(const MulProblem&, Workspace&);
  /// A is sparse, and there is no batch.
  void (*sparseTimesDense)(MulProblem, Workspace&);
  /// C is sparse, and stores its rows as lines.
  void (*sampled)(MulProblem, Workspace&);
  /// If given, it readies sparse A's values for a whole batch of `sparseTimesDense`.
  void (*orderValues)(MulProblem&, Workspace&) = nullptr;
};

/// Restates the problem as one of those, which then has no extent of 0.
void routeProduct(const MulProblem& problem, const MulKernels& kernels, Workspace& workspace);

}  // namespace paddle
