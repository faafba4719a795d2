// The angles of gates: numbers, or expressions in a circuit's parameters.
#pragma once

#include <cstddef>
#include <vector>

namespace paddle {

/// One operation of an expression in postfix order.
struct AngleOp {
  /// Those from kNegate on take one operand, and those from kAdd on take two.
  enum Kind {
    kNumber,     ///< The constant `number`.
    kParameter,  ///< The value of the parameter `parameter`.
    kNegate,     ///< -x.
    kSin,        ///< The sine of x, in radians.
    kCos,        ///< The cosine.
    kTan,        ///< The tangent.
    kAsin,       ///< The inverse sine.
    kAcos,       ///< The inverse cosine.
    kAtan,       ///< The inverse tangent.
    kExp,        ///< e^x.
    kLog,        ///< The natural logarithm.
    kSqrt,       ///< The square root.
    kAbs,        ///< The absolute value.
    kSign,       ///< -1, 0 or 1.
    kAdd,        ///< x + y.
    kSubtract,   ///< x - y.
    kMultiply,   ///< x * y.
    kDivide,     ///< x / y.
    kPower,      ///< x^y.
  };

  /// What the operation does.
  Kind kind = kNumber;
  /// For kParameter, an index into `Circuit::parameters`.
  int parameter = 0;
  /// For kNumber, the constant.
  double number = 0;
};

/// An angle in radians: a number, or an expression in a circuit's parameters, such as `theta / 2`.
/// `Circuit::addParameter` returns the simplest such expression, and arithmetic makes the others.
class Angle {
 public:
  /// The most operations that an expression may have.
  static constexpr size_t kMaxOps = 1024;

  /// A fixed angle.
  Angle(double number = 0) : number_(number) {}
  /// The parameter at this index of `Circuit::parameters`.
  static Angle parameter(int index);
  /// An operation on `x`, or on `x` and `y`, such as `apply(AngleOp::kSin, theta)`. Numbers are
  /// worked out at once. Throws if the result is not finite, or the expression grows too large.
  static Angle apply(AngleOp::Kind kind, Angle x, const Angle& y = 0);

  /// Whether it depends on no parameter.
  bool isNumber() const { return ops_.empty(); }
  /// The value of a number, and 0 for an expression.
  double number() const { return number_; }
  /// The expression in postfix order. It is empty for a number.
  const std::vector<AngleOp>& ops() const { return ops_; }
  /// The value for these values of the circuit's parameters, in their order.
  double evaluate(const std::vector<double>& parameters) const;

  /// The opposite angle.
  friend Angle operator-(const Angle& x) { return apply(AngleOp::kNegate, x); }
  /// The sum.
  friend Angle operator+(const Angle& x, const Angle& y) { return apply(AngleOp::kAdd, x, y); }
  /// The difference.
  friend Angle operator-(const Angle& x, const Angle& y) { return apply(AngleOp::kSubtract, x, y); }
  /// The product.
  friend Angle operator*(const Angle& x, const Angle& y) { return apply(AngleOp::kMultiply, x, y); }
  /// The quotient. Throws if `y` is the number 0.
  friend Angle operator/(const Angle& x, const Angle& y) { return apply(AngleOp::kDivide, x, y); }

 private:
  void append(const Angle& operand);

  double number_;
  std::vector<AngleOp> ops_;
  int depth_ = 1;
};

}  // namespace paddle
