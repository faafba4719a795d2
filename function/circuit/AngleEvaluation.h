// The value of an angle's expression, for the host and for GPU kernels.
#pragma once

#include <cmath>
#include <cstdint>

#include "paddle/function/circuit/Angle.h"
#include "paddle/math/base/HostDevice.h"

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

/// The derivative of `applyAngleOp(kind, x, y)`, whose value is `value`, by x or else by y.
PADDLE_HOST_DEVICE inline double angleOpSlope(AngleOp::Kind kind, double x, double y, double value,
                                              bool byX) {
  switch (kind) {
    case AngleOp::kNegate:
      return -1;
    case AngleOp::kSin:
      return cos(x);
    case AngleOp::kCos:
      return -sin(x);
    case AngleOp::kTan:
      return 1 + value * value;
    case AngleOp::kAsin:
      return 1 / sqrt((1 - x) * (1 + x));
    case AngleOp::kAcos:
      return -1 / sqrt((1 - x) * (1 + x));
    case AngleOp::kAtan:
      return 1 / (1 + x * x);
    case AngleOp::kExp:
      return value;
    case AngleOp::kLog:
      return 1 / x;
    case AngleOp::kSqrt:
      return 0.5 / value;
    case AngleOp::kAbs:
      return applyAngleOp(AngleOp::kSign, x, 0);
    case AngleOp::kSign:
      return 0;
    case AngleOp::kAdd:
      return 1;
    case AngleOp::kSubtract:
      return byX ? 1 : -1;
    case AngleOp::kMultiply:
      return byX ? y : x;
    case AngleOp::kDivide:
      return byX ? 1 / y : -value / y;
    default:
      if (byX) return y == 0 ? 0 : y * pow(x, y - 1);
      return value == 0 ? 0 : value * log(x);
  }
}

/// The derivative of an expression by the parameter `by`.
PADDLE_HOST_DEVICE inline double angleDerivative(const AngleOp* op, const AngleOp* end,
                                                 const double* parameters, int by) {
  struct Operand {
    double value;
    double slope;
  } stack[kMaxAngleDepth];
  stack[0] = {};
  int size = 0;
  for (; op != end; ++op) {
    if (op->kind <= AngleOp::kParameter) {
      stack[size++] = op->kind == AngleOp::kNumber
                          ? Operand{op->number, 0}
                          : Operand{parameters[op->parameter], op->parameter == by ? 1.0 : 0.0};
      continue;
    }
    const Operand y = op->kind >= AngleOp::kAdd ? stack[--size] : Operand{};
    Operand& x = stack[size - 1];
    const double value = applyAngleOp(op->kind, x.value, y.value);
    // An operand that does not change adds nothing, even where the operation has no slope.
    const auto share = [&](double slope, bool byX) {
      return slope == 0 ? 0 : slope * angleOpSlope(op->kind, x.value, y.value, value, byX);
    };
    x = {value, share(x.slope, true) + share(y.slope, false)};
  }
  return stack[0].slope;
}

template <class Lookup>
double evaluateAngle(const Angle& angle, const Lookup& parameter) {
  const std::vector<AngleOp>& ops = angle.ops();
  return angle.isNumber() ? angle.number()
                          : evaluateAngle(ops.data(), ops.data() + ops.size(), parameter);
}

/// Expressions as one list of operations: angle j is those from `starts[j]` to `starts[j + 1]`.
struct AngleCode {
  std::vector<AngleOp> ops;
  std::vector<int64_t> starts = {0};

  size_t size() const { return starts.size() - 1; }
  void add(const Angle& angle) {
    ops.insert(ops.end(), angle.ops().begin(), angle.ops().end());
    starts.push_back(static_cast<int64_t>(ops.size()));
  }
};

}  // namespace paddle
