// From the derivatives by a backward plan's angles to those by the parameters, for the host and for
// GPU kernels.
#pragma once

#include <cstdint>

#include "paddle/function/circuit/AngleEvaluation.h"

namespace paddle {

/// The first five are the tables of a BackwardPlan. The last three have a contiguous
/// row for each of `count` states.
struct ChainRule {
  const AngleOp* ops;
  const int64_t* starts;
  const double* weights;
  const int64_t* firstUse;
  const int* uses;
  uint64_t count;
  uint64_t angleCount;
  uint64_t parameterCount;
  const double* parameters;
  const double* byAngle;
  double* byParameter;

  /// For element `at` of `byParameter`, the sum over every `step`th use from `first` on.
  PADDLE_HOST_DEVICE double share(uint64_t at, int first, int step) const {
    const uint64_t item = at / parameterCount;
    const auto parameter = static_cast<int>(at % parameterCount);
    double sum = 0;
    for (int64_t use = firstUse[parameter] + first; use < firstUse[parameter + 1]; use += step) {
      const int angle = uses[use];
      sum += weights[angle] * byAngle[item * angleCount + angle] *
             angleDerivative(ops + starts[angle], ops + starts[angle + 1],
                             parameters + item * parameterCount, parameter);
    }
    return sum;
  }
};

}  // namespace paddle
