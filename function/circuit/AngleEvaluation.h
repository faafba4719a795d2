// The value of an angle's expression, for the host and for GPU kernels.
#pragma once

#include <cmath>

#include "paddle/function/circuit/Angle.h"
#include "paddle/math/HostDevice.h"

namespace paddle {

/// The most operands that an expression may have waiting at once.
constexpr int kMaxAngleDepth = 32;

PADDLE_HOST_DEVICE inline double applyAngleOp(AngleOp::Kind kind, double x, double y) {
  switch (kind) {
    case AngleOp::kNegate:
      return -x;
    case AngleOp::kSin:
      return sin(x);
    case AngleOp::kCos:
      return cos(x);
    case AngleOp::kTan:
      return tan(x);
    case AngleOp::kAsin:
      return asin(x);
    case AngleOp::kAcos:
      return acos(x);
    case AngleOp::kAtan:
      return atan(x);
    case AngleOp::kExp:
      return exp(x);
    case AngleOp::kLog:
      return log(x);
    case AngleOp::kSqrt:
      return sqrt(x);
    case AngleOp::kAbs:
      return fabs(x);
    case AngleOp::kSign:
      return x > 0 ? 1 : x < 0 ? -1 : x;
    case AngleOp::kAdd:
      return x + y;
    case AngleOp::kSubtract:
      return x - y;
    case AngleOp::kMultiply:
      return x * y;
    case AngleOp::kDivide:
      return x / y;
    default:
      return pow(x, y);
  }
}

/// `parameter(i)` gives the value of parameter i.
template <class Lookup>
PADDLE_HOST_DEVICE double evaluateAngle(const AngleOp* op, const AngleOp* end,
                                        const Lookup& parameter) {
  double stack[kMaxAngleDepth] = {};
  int size = 0;
  for (; op != end; ++op) {
    if (op->kind <= AngleOp::kParameter) {
      stack[size++] = op->kind == AngleOp::kNumber ? op->number : parameter(op->parameter);
    } else {
      const double last = stack[size - 1];
      if (op->kind >= AngleOp::kAdd) --size;
      stack[size - 1] = applyAngleOp(op->kind, stack[size - 1], last);
    }
  }
  return stack[0];
}

template <class Lookup>
double evaluateAngle(const Angle& angle, const Lookup& parameter) {
  const std::vector<AngleOp>& ops = angle.ops();
  return angle.isNumber() ? angle.number()
                          : evaluateAngle(ops.data(), ops.data() + ops.size(), parameter);
}

}  // namespace paddle
