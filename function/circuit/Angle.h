#pragma once

#include <cmath>
#include <vector>

#include "paddle/math/HostDevice.h"

namespace paddle {

/// One step of an expression in postfix order.
struct AngleOp {
  enum Kind {
    kNumber,
    kParameter,
    // Of one operand.
    kNegate,
    kSin,
    kCos,
    kTan,
    kAsin,
    kAcos,
    kAtan,
    kExp,
    kLog,
    kSqrt,
    kAbs,
    kSign,
    // Of two.
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kPower,
  };

  Kind kind = kNumber;
  int parameter = 0;
  double number = 0;
};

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

/// A number, or an expression in a circuit's parameters.
class Angle {
 public:
  static constexpr size_t kMaxOps = 1024;

  Angle(double number = 0) : number_(number) {}
  static Angle parameter(int index);
  /// Works out at once whatever has no parameter. `y` is for the kinds of two operands.
  static Angle apply(AngleOp::Kind kind, Angle x, const Angle& y = 0);

  bool isNumber() const { return ops_.empty(); }
  double number() const { return number_; }
  /// Empty for a number.
  const std::vector<AngleOp>& ops() const { return ops_; }

  template <class Lookup>
  double evaluate(const Lookup& parameter) const {
    return isNumber() ? number_ : evaluateAngle(ops_.data(), ops_.data() + ops_.size(), parameter);
  }

  friend Angle operator-(const Angle& x) { return apply(AngleOp::kNegate, x); }
  friend Angle operator+(const Angle& x, const Angle& y) { return apply(AngleOp::kAdd, x, y); }
  friend Angle operator-(const Angle& x, const Angle& y) { return apply(AngleOp::kSubtract, x, y); }
  friend Angle operator*(const Angle& x, const Angle& y) { return apply(AngleOp::kMultiply, x, y); }
  friend Angle operator/(const Angle& x, const Angle& y) { return apply(AngleOp::kDivide, x, y); }

 private:
  void append(const Angle& operand);

  double number_;
  std::vector<AngleOp> ops_;
  int depth_ = 1;
};

}  // namespace paddle
