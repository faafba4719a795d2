// Writes Code in the notation of arithmetic.
#pragma once

#include "paddle/function/map/plan/Code.h"

namespace paddle::map {

class Coder;

/// The result of an instruction.
struct Real {
  Coder* coder = nullptr;
  int at = -1;

  ValueType type() const;
  /// A constant of the same type.
  Real constant(double value) const;
};

/// A value of any type. `im` is empty unless that is complex.
struct Value {
  Real re, im;
};

class Coder {
 public:
  /// Equal instructions are one.
  Real add(const Instruction& instruction);
  /// A value in memory or of a number: `leaf` once for each part of `type`.
  Value addParts(Instruction leaf, ValueType type);
  const Code& code() const { return code_; }

 private:
  Code code_;
  std::map<std::tuple<Op, ValueType, std::vector<int>, ValueType, int, int, double>, int> known_;
};

Real castTo(ValueType working, Real a);
Real apply(Op op, Real a);
Real apply(Op op, Real a, Real b);
Real where(Real condition, Real a, Real b);

inline Real operator+(Real a, Real b) { return apply(Op::kAdd, a, b); }
inline Real operator-(Real a, Real b) { return apply(Op::kSubtract, a, b); }
inline Real operator*(Real a, Real b) { return apply(Op::kMultiply, a, b); }
inline Real operator/(Real a, Real b) { return apply(Op::kDivide, a, b); }
inline Real operator&(Real a, Real b) { return apply(Op::kAnd, a, b); }
inline Real operator|(Real a, Real b) { return apply(Op::kOr, a, b); }
inline Real operator^(Real a, Real b) { return apply(Op::kXor, a, b); }
inline Real operator==(Real a, Real b) { return apply(Op::kEqual, a, b); }
inline Real operator!=(Real a, Real b) { return apply(Op::kNotEqual, a, b); }
inline Real operator<(Real a, Real b) { return apply(Op::kLess, a, b); }
inline Real operator<=(Real a, Real b) { return apply(Op::kLessEqual, a, b); }
inline Real operator-(Real a) { return apply(Op::kNegative, a); }

inline Real operator+(Real a, double b) { return a + a.constant(b); }
inline Real operator*(Real a, double b) { return a * a.constant(b); }
inline Real operator==(Real a, double b) { return a == a.constant(b); }
inline Real operator!=(Real a, double b) { return a != a.constant(b); }
inline Real operator<(Real a, double b) { return a < a.constant(b); }
inline Real operator>(Real a, double b) { return a.constant(b) < a; }

/// `base` to a power of at least 1, by squaring.
template <class T, class Multiply>
T wholePower(T base, int64_t exponent, const Multiply& multiply) {
  if (exponent == 1) return base;
  const T half = wholePower(base, exponent / 2, multiply);
  return exponent % 2 == 0 ? multiply(half, half) : multiply(multiply(half, half), base);
}

/// The value of an element-wise node, given those of its operands, whose type is `from`.
Value lower(const Node& node, ValueType from, const std::vector<Value>& args);
/// The part of it for complex operands.
Value lowerComplex(const Node& node, const std::vector<Value>& args);
/// The part of it for uint64. It is empty where the operation on int64 gives the same bits.
std::optional<Real> lowerUint64(Op op, Real a, Real b, Real c);
/// The casts between uint64 and the working types float32 and float64.
///@{
Real realOfUint64(ValueType working, Real a);
Real uint64OfReal(Real a);
///@}

}  // namespace paddle::map
