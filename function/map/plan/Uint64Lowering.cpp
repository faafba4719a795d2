// uint64 in terms of the int64 that has its bits, which is negative from 2^63 on.
#include "paddle/function/map/plan/Coder.h"

namespace paddle::map {
namespace {

constexpr double kTop = 0x1p63;

// It turns the order of uint64 into that of int64, and back.
Real withTopFlipped(Real a) { return a ^ a.constant(-kTop); }
Real isBelow(Real a, Real b) { return withTopFlipped(a) < withTopFlipped(b); }
Real smaller(Real a, Real b) { return where(isBelow(a, b), a, b); }
Real larger(Real a, Real b) { return where(isBelow(a, b), b, a); }

Real halved(Real a) {
  return apply(Op::kShiftRight, a, a.constant(1)) & (a.constant(-kTop) ^ a.constant(-1));
}

Real shiftedRight(Real a, Real count) {
  const Real rest = apply(Op::kShiftRight, halved(a), count + -1);
  return where(count == 0, a, where((count > 0) & (count < 64), rest, a.constant(0)));
}

// Twice the quotient of half of `a` is at most 1 too small.
Real quotient(Real a, Real b) {
  const Real near = where(b < 0, a.constant(0), halved(a) / b * 2);
  return where((b == 0) | isBelow(a - near * b, b), near, near + 1);
}

}  // namespace

std::optional<Real> lowerUint64(Op op, Real a, Real b, Real c) {
  switch (op) {
    case Op::kLess:
    case Op::kLessEqual:
      return apply(op, withTopFlipped(a), withTopFlipped(b));
    case Op::kGreater:
      return withTopFlipped(b) < withTopFlipped(a);
    case Op::kGreaterEqual:
      return withTopFlipped(b) <= withTopFlipped(a);
    case Op::kMinimum:
      return smaller(a, b);
    case Op::kMaximum:
      return larger(a, b);
    case Op::kClip:
      return smaller(larger(a, b), c);
    case Op::kAbs:
      return a;
    case Op::kSign:
      return smaller(a, a.constant(1));
    case Op::kShiftRight:
      return shiftedRight(a, b);
    case Op::kFloorDivide:
      return quotient(a, b);
    case Op::kRemainder:
    case Op::kFmod:
      return where(b == 0, b, a - quotient(a, b) * b);
    case Op::kPower:
      // Modulo 2^64, the power 2^62 is 1 for an odd base and 0 for an even one, as is any multiple.
      return apply(op, a, where(b < 0, withTopFlipped(b) | b.constant(kTop / 2), b));
    default:
      return std::nullopt;
  }
}

// The half keeps the lowest bit, so that it rounds as the whole would.
Real realOfUint64(ValueType working, Real a) {
  return where(a < 0, castTo(working, halved(a) | (a & a.constant(1))) * 2, castTo(working, a));
}

Real uint64OfReal(Real a) {
  return where(a.constant(kTop) <= a, withTopFlipped(castTo(VALUE_TYPE_INT64, a + -kTop)),
               castTo(VALUE_TYPE_INT64, a));
}

}  // namespace paddle::map
