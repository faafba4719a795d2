// Dense matrix products as contractions, so that they get the same planner and the same kernels.
#pragma once

#include <map>

#include "paddle/function/product/blas/Combination.h"
#include "paddle/function/product/blas/MulProblem.h"
#include "paddle/function/product/plan/Runner.h"

namespace paddle {

/// The plans of one function object, for the types, shapes and strides that it has met.
class ProductPlans {
 public:
  /// Whether the kernels apply its scales, which they have compiled in. Others take a pass over C.
  static bool takesScales(const MulProblem& problem) {
    return (problem.scaleAB == 1.0 || problem.scaleAB == -1.0) &&
           (problem.scaleT == 0.0 || problem.scaleT == 1.0);
  }

  /// The product has one of the BLAS's four types, and no extent of 0.
  void multiply(const MulProblem& problem, contract::Prepare prepare, Combine combine,
                Workspace& workspace);

 private:
  std::map<std::vector<int64_t>, contract::Runner> runners_;
};

}  // namespace paddle
