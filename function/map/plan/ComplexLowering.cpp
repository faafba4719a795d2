// Complex functions from real ones. The forms avoid overflow and cancellation, and keep the side of
// a branch cut that the sign of a zero names. Those of the inverse functions and of tanh are from
// Kahan's "Branch cuts for complex elementary functions".
#include <glog/logging.h>

#include <cmath>

#include "paddle/function/map/plan/Coder.h"

namespace paddle::map {
namespace {

Real magnitude(Real a) { return apply(Op::kAbs, a); }
Real magnitude(Value z) { return apply(Op::kHypot, z.re, z.im); }
Real angle(Value z) { return apply(Op::kAtan2, z.im, z.re); }
Real isZero(Value z) { return (z.re == 0) & (z.im == 0); }
Value constant(Value like, double re) { return {like.re.constant(re), like.re.constant(0)}; }

Value choose(Real condition, Value a, Value b) {
  return {where(condition, a.re, b.re), where(condition, a.im, b.im)};
}

Value negated(Value z) { return {-z.re, -z.im}; }
Value scaled(Value z, double factor) { return {z.re * factor, z.im * factor}; }
Value timesI(Value z) { return {-z.im, z.re}; }
Value overI(Value z) { return {z.im, -z.re}; }
Value product(Value a, Value b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

// Smith's method, which squares no part.
Value quotient(Value a, Value b) {
  const Real isWide = magnitude(b.im) <= magnitude(b.re);
  const Real large = where(isWide, b.re, b.im);
  const Real small = where(isWide, b.im, b.re);
  const Real ratio = where(small == 0, small, small / large);
  const Real divisor = large + small * ratio;
  const Value top = choose(isWide, a, {a.im, a.re});
  const Real im = (top.im - top.re * ratio) / divisor;
  return {(top.re + top.im * ratio) / divisor, where(isWide, im, -im)};
}

// A real argument gives a real result, even where `size` overflows.
Real timesSine(Real size, Real y) { return where(y == 0, y, size * apply(Op::kSin, y)); }

Value exponential(Value z) {
  const Real size = apply(Op::kExp, z.re);
  return {size * apply(Op::kCos, z.im), timesSine(size, z.im)};
}

Value exponentialLessOne(Value z) {
  const Real half = apply(Op::kSin, z.im * 0.5);
  return {apply(Op::kExpm1, z.re) * apply(Op::kCos, z.im) - half * half * 2, exponential(z).im};
}

// `excess` is |z|^2 - 1, which has more digits than |z| near the unit circle.
Value logarithm(Value z, Real excess) {
  return {where(magnitude(excess) < 0.5, apply(Op::kLog1p, excess) * 0.5,
                apply(Op::kLog, magnitude(z))),
          angle(z)};
}

Value logarithm(Value z) { return logarithm(z, (z.re + -1) * (z.re + 1) + z.im * z.im); }

Value logarithmOfOnePlus(Value z) {
  return logarithm({z.re + 1, z.im}, z.re * (z.re + 2) + z.im * z.im);
}

Value root(Value z) {
  const Real large = apply(Op::kSqrt, magnitude(z.re) * 0.5 + magnitude(scaled(z, 0.5)));
  const Real height = magnitude(z.im);
  const Real small = where((large == 0) | (height == INFINITY), height, height / (large * 2));
  const Value own = choose(z.re < 0, {small, large}, {large, small});
  return {own.re, apply(Op::kCopysign, own.im, z.im)};
}

Value power(Value a, Value b) {
  const Value general = exponential(product(b, logarithm(a)));
  return choose(isZero(b), constant(a, 1), choose(isZero(a) & (b.re > 0), constant(a, 0), general));
}

Value hyperbolicSine(Value z) {
  return {apply(Op::kSinh, z.re) * apply(Op::kCos, z.im), timesSine(apply(Op::kCosh, z.re), z.im)};
}

Value hyperbolicCosine(Value z) {
  return {apply(Op::kCosh, z.re) * apply(Op::kCos, z.im), timesSine(apply(Op::kSinh, z.re), z.im)};
}

Value hyperbolicTangent(Value z) {
  // Beyond this the result is 1 or -1 to rounding, and the squares below would overflow.
  const Real limit = z.re.constant(z.re.type() == VALUE_TYPE_FLOAT ? 16 : 300);
  const Real s = apply(Op::kSinh, apply(Op::kMinimum, apply(Op::kMaximum, z.re, -limit), limit));
  const Real t = apply(Op::kTan, z.im);
  const Real beta = t * t + 1;
  const Real divisor = beta * s * s + 1;
  return {beta * apply(Op::kSqrt, s * s + 1) * s / divisor, t / divisor};
}

Value inverseSineOrCosine(Op op, Value z) {
  const Value below = root(op == Op::kAcosh ? Value{z.re + -1, z.im} : Value{-z.re + 1, -z.im});
  const Value above = root({z.re + 1, z.im});
  if (op == Op::kAcosh) {
    return {apply(Op::kAsinh, below.re * above.re + below.im * above.im),
            angle({above.re, below.im}) * 2};
  }
  const Real height = apply(Op::kAsinh, below.re * above.im - below.im * above.re);
  if (op == Op::kAcos) return {angle({above.re, below.re}) * 2, -height};
  return {angle({product(below, above).re, z.re}), height};
}

Value inverseHyperbolicTangent(Value z) {
  const Value above = logarithmOfOnePlus(z);
  const Value below = logarithmOfOnePlus(negated(z));
  return scaled({above.re - below.re, above.im - below.im}, 0.5);
}

Value analytic(Op op, Value z) {
  switch (op) {
    case Op::kSqrt:
      return root(z);
    case Op::kExp:
      return exponential(z);
    case Op::kExp2:
      return exponential(scaled(z, M_LN2));
    case Op::kExpm1:
      return exponentialLessOne(z);
    case Op::kLog:
      return logarithm(z);
    case Op::kLog2:
      return scaled(logarithm(z), M_LOG2E);
    case Op::kLog10:
      return scaled(logarithm(z), M_LOG10E);
    case Op::kLog1p:
      return logarithmOfOnePlus(z);
    case Op::kSinh:
      return hyperbolicSine(z);
    case Op::kCosh:
      return hyperbolicCosine(z);
    case Op::kTanh:
      return hyperbolicTangent(z);
    case Op::kSin:
      return overI(hyperbolicSine(timesI(z)));
    case Op::kCos:
      return hyperbolicCosine(timesI(z));
    case Op::kTan:
      return overI(hyperbolicTangent(timesI(z)));
    case Op::kAsinh:
      return timesI(inverseSineOrCosine(Op::kAsin, overI(z)));
    case Op::kAtanh:
      return inverseHyperbolicTangent(z);
    case Op::kAtan:
      return overI(inverseHyperbolicTangent(timesI(z)));
    default:
      CHECK(op == Op::kAsin || op == Op::kAcos || op == Op::kAcosh);
      return inverseSineOrCosine(op, z);
  }
}

}  // namespace

Value lowerComplex(const Node& node, const std::vector<Value>& args) {
  const Value a = args.front();
  const Value b = args.back();
  switch (node.op) {
    case Op::kAdd:
    case Op::kSubtract:
      return {apply(node.op, a.re, b.re), apply(node.op, a.im, b.im)};
    case Op::kNegative:
    case Op::kRint:
      return {apply(node.op, a.re), apply(node.op, a.im)};
    case Op::kMultiply:
    case Op::kSquare:
      return product(a, b);
    case Op::kDivide:
      return quotient(a, b);
    case Op::kPower:
      return power(a, b);
    case Op::kWholePower: {
      if (node.detail == 0) return constant(a, 1);
      const Value whole = wholePower(a, std::abs(node.detail), product);
      return node.detail < 0 ? quotient(constant(a, 1), whole) : whole;
    }
    case Op::kPositive:
      return a;
    case Op::kConj:
      return {a.re, -a.im};
    case Op::kReal:
      return {a.re};
    case Op::kImag:
      return {a.im};
    case Op::kAbs:
      return {magnitude(a)};
    case Op::kAbs2:
      return {a.re * a.re + a.im * a.im};
    case Op::kAngle:
      return {angle(a)};
    case Op::kSign:
      return choose(isZero(a), constant(a, 0), {a.re / magnitude(a), a.im / magnitude(a)});
    case Op::kWhere:
      return choose(a.re, args[1], b);
    case Op::kEqual:
      return {(a.re == b.re) & (a.im == b.im)};
    case Op::kNotEqual:
      return {(a.re != b.re) | (a.im != b.im)};
    case Op::kIsNan:
      return {(a.re != a.re) | (a.im != a.im)};
    case Op::kIsInf:
      return {(magnitude(a.re) == INFINITY) | (magnitude(a.im) == INFINITY)};
    case Op::kIsFinite:
      return {(magnitude(a.re) < INFINITY) & (magnitude(a.im) < INFINITY)};
    default:
      return analytic(node.op, a);
  }
}

}  // namespace paddle::map
