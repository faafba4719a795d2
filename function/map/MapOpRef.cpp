// Computes each node's whole array in turn, in integers or in double precision, and rounds it to
// the node's type. The outputs are written at the end.
#include <algorithm>
#include <cmath>

#include "paddle/function/map/MapOp.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace map {
namespace {

// An integer is exact in the real part.
using Scalar = std::complex<long double>;
using Scalars = std::vector<Scalar>;

int64_t toInteger(long double value) {
  if (std::isnan(value)) return 0;
  return static_cast<int64_t>(std::clamp(value, -0x1p63L, 0x1p63L - 1));
}

template <class T>
T stored(Scalar value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value != Scalar(0);
  } else if constexpr (std::is_integral_v<T>) {
    if (std::is_same_v<T, uint64_t> && value.real() >= 0x1p63L)
      return static_cast<T>(std::min(value.real(), 0x1p64L - 1));
    return static_cast<T>(toInteger(value.real()));
  } else if constexpr (kIsComplex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

template <class T>
Scalar loaded(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<long double>(value);
  } else {
    return Scalar(widenValue(value));
  }
}

// It holds every integer type's values. A result counts only modulo 2^64.
using Integer = __int128_t;

Integer integerPower(Integer base, Integer exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? integerPower(base, exponent & 1) : 0;
  if (exponent == 0) return 1;
  const auto root = static_cast<uint64_t>(integerPower(base, exponent / 2));
  return Integer{root * root * static_cast<uint64_t>(exponent % 2 == 1 ? base : 1)};
}

// clang-format off
Integer onIntegers(Op op, Integer a, Integer b, bool isBool) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const Integer rest = b == 0 ? 0 : a % b;
  const bool borrows = rest != 0 && (rest < 0) != (b < 0);
  switch (op) {
    case Op::kAdd: return a + b;
    case Op::kSubtract: return a - b;
    case Op::kMultiply: case Op::kSquare: case Op::kAbs2: return Integer{x * y};
    case Op::kNegative: return -a;
    case Op::kAbs: return a < 0 ? -a : a;
    case Op::kFloorDivide: return b == 0 ? 0 : a / b - (borrows ? 1 : 0);
    case Op::kRemainder: return borrows ? rest + b : rest;
    case Op::kFmod: return rest;
    case Op::kPower: case Op::kWholePower: return integerPower(a, b);
    case Op::kSign: return std::clamp<Integer>(a, -1, 1);
    case Op::kAnd: return a & b;
    case Op::kOr: return a | b;
    case Op::kXor: return a ^ b;
    case Op::kInvert: return isBool ? 1 - a : ~a;
    case Op::kShiftLeft: return y < 64 ? x << y : 0;
    case Op::kShiftRight: return a >> std::min<uint64_t>(y, 64);
    default: return a;  // It is whole already.
  }
}

// Those that real and complex numbers share.
template <class T>
T onFloats(Op op, T a, T b) {
  switch (op) {
    case Op::kAdd: return a + b;
    case Op::kSubtract: return a - b;
    case Op::kMultiply: case Op::kSquare: return a * b;
    case Op::kDivide: return a / b;
    case Op::kNegative: return -a;
    case Op::kAbs: return std::abs(a);
    case Op::kAbs2: return std::real(a) * std::real(a) + std::imag(a) * std::imag(a);
    case Op::kAngle: return std::arg(a);
    case Op::kSqrt: return std::sqrt(a);
    case Op::kExp: return std::exp(a);
    case Op::kLog: return std::log(a);
    case Op::kLog10: return std::log10(a);
    case Op::kSin: return std::sin(a);
    case Op::kCos: return std::cos(a);
    case Op::kTan: return std::tan(a);
    case Op::kAsin: return std::asin(a);
    case Op::kAcos: return std::acos(a);
    case Op::kAtan: return std::atan(a);
    case Op::kSinh: return std::sinh(a);
    case Op::kCosh: return std::cosh(a);
    case Op::kTanh: return std::tanh(a);
    case Op::kAsinh: return std::asinh(a);
    case Op::kAcosh: return std::acosh(a);
    case Op::kAtanh: return std::atanh(a);
    default: return b == T(0) ? T(1) : std::pow(a, b);
  }
}

double onReals(Op op, double a, double b) {
  const auto borrows = [&] { return std::fmod(a, b) != 0 && (a < 0) != (b < 0); };
  switch (op) {
    case Op::kFloorDivide: return b == 0 || a == 0 ? a / b : std::round((a - std::fmod(a, b)) / b) - (borrows() ? 1 : 0);
    case Op::kRemainder: return std::copysign(std::fmod(a, b) + (borrows() ? b : 0), b);
    case Op::kFmod: return std::fmod(a, b);
    case Op::kSign: return a > 0 ? 1 : a < 0 ? -1 : std::abs(a);
    case Op::kCopysign: return std::copysign(a, b);
    case Op::kFloor: return std::floor(a);
    case Op::kCeil: return std::ceil(a);
    case Op::kTrunc: return std::trunc(a);
    case Op::kRint: return std::nearbyint(a);
    case Op::kAtan2: return std::atan2(a, b);
    case Op::kHypot: return std::hypot(a, b);
    case Op::kCbrt: return std::cbrt(a);
    case Op::kExp2: return std::exp2(a);
    case Op::kExpm1: return std::expm1(a);
    case Op::kLog2: return std::log2(a);
    case Op::kLog1p: return std::log1p(a);
    case Op::kErf: return std::erf(a);
    case Op::kErfc: return std::erfc(a);
    default: return onFloats(op, a, b);
  }
}

complex128 onComplex(Op op, complex128 a, complex128 b) {
  switch (op) {
    case Op::kSign: return a == 0.0 ? 0 : a / std::abs(a);
    case Op::kRint: return {std::nearbyint(a.real()), std::nearbyint(a.imag())};
    case Op::kExp2: return std::exp(a * M_LN2);
    case Op::kLog2: return std::log(a) / M_LN2;
    case Op::kExpm1: return std::abs(a) < 1 ? 2.0 * std::exp(a / 2.0) * std::sinh(a / 2.0) : std::exp(a) - 1.0;
    case Op::kLog1p: return std::abs(a) < 0.5 ? 2.0 * std::atanh(a / (2.0 + a)) : std::log(1.0 + a);
    default: return onFloats(op, a, b);
  }
}

// A NaN wins.
Scalar larger(Scalar a, Scalar b) { return a.real() > b.real() || std::isnan(a.real()) ? a : b; }
Scalar smaller(Scalar a, Scalar b) { return a.real() < b.real() || std::isnan(a.real()) ? a : b; }

Scalar elementOf(const Node& node, ValueType from, Scalar a, Scalar b, Scalar c) {
  const auto truth = [](bool value) { return value ? 1 : 0; };
  const auto wrapped = [](Integer value) { return loaded(static_cast<int64_t>(value)); };
  if (node.op == Op::kCast && isIntegerType(from) && isIntegerType(node.type)) return wrapped(static_cast<Integer>(a.real()));
  switch (node.op) {
    case Op::kCast: case Op::kStretch: case Op::kHold: case Op::kPositive: return a;
    case Op::kWhere: return a != Scalar(0) ? b : c;
    case Op::kMinimum: return smaller(a, b);
    case Op::kMaximum: return larger(a, b);
    case Op::kClip: return smaller(larger(a, b), c);
    case Op::kComplex: return {a.real(), b.real()};
    case Op::kReal: return a.real();
    case Op::kImag: return a.imag();
    case Op::kConj: return std::conj(a);
    case Op::kEqual: return truth(a == b);
    case Op::kNotEqual: return truth(a != b);
    case Op::kLess: return truth(a.real() < b.real());
    case Op::kLessEqual: return truth(a.real() <= b.real());
    case Op::kGreater: return truth(a.real() > b.real());
    case Op::kGreaterEqual: return truth(a.real() >= b.real());
    case Op::kIsNan: return truth(std::isnan(a.real()) || std::isnan(a.imag()));
    case Op::kIsInf: return truth(std::isinf(a.real()) || std::isinf(a.imag()));
    case Op::kIsFinite: return truth(std::isfinite(a.real()) && std::isfinite(a.imag()));
    default: break;
  }
  if (node.op == Op::kWholePower) b = static_cast<long double>(node.detail);
  if (isComplexType(from)) return loaded(onComplex(node.op, complex128(a), complex128(b)));
  if (!isIntegerType(from)) return onReals(node.op, stored<double>(a), stored<double>(b));
  return wrapped(onIntegers(node.op, static_cast<Integer>(a.real()), static_cast<Integer>(b.real()), from == VALUE_TYPE_BOOL));
}
// clang-format on

// The row-major position in `own` that position `at` of `whole` is broadcast from.
size_t sourceOf(size_t at, const std::vector<size_t>& whole, const std::vector<size_t>& own) {
  size_t source = 0;
  size_t stride = 1;
  for (size_t back = 1; back <= own.size(); ++back) {
    const size_t extent = own[own.size() - back];
    source += (extent == 1 ? 0 : at % extent) * stride;
    stride *= extent;
    at /= whole[whole.size() - back];
  }
  return source;
}

Scalars reduced(const Node& node, const TensorShape& shape, const Scalars& terms) {
  std::vector<size_t> kept = shape.dims();
  for (const int axis : BitsOf(static_cast<uint64_t>(node.detail))) kept[axis] = 1;
  const long double start = node.op == Op::kSum ? 0 : node.op == Op::kMax ? -INFINITY : INFINITY;
  Scalars totals(node.shape.getElements(), start);
  const bool wraps = isIntegerType(node.type);
  for (size_t at = 0; at < terms.size(); ++at) {
    Scalar& total = totals[sourceOf(at, shape.dims(), kept)];
    if (node.op != Op::kSum) {
      total = (node.op == Op::kMax ? larger : smaller)(total, terms[at]);
    } else {
      total = wraps ? elementOf({Op::kAdd}, node.type, total, terms[at], 0) : total + terms[at];
    }
  }
  return totals;
}

Scalars valuesOf(const MapProblem& problem, const Node& node, const std::vector<Scalars>& values) {
  const std::vector<Node>& nodes = problem.planned->graph.nodes;
  if (isReduction(node.op)) return reduced(node, nodes[node.args[0]].shape, values[node.args[0]]);
  Scalars own(node.shape.getElements());
  if (node.op == Op::kNumber) {
    const Number& number = *(*problem.numbers)[node.detail];
    own[0] = {number.real, number.imag};
  } else if (node.op == Op::kLoad) {
    const Array array = problem.arrays[node.detail]->hostContiguous();
    visitType(node.type, [&](auto zero) {
      // Any byte but 0 is true.
      using T = std::conditional_t<std::is_same_v<decltype(zero), bool>, uint8_t, decltype(zero)>;
      std::transform(static_cast<T*>(array.data()), static_cast<T*>(array.data()) + own.size(),
                     own.begin(), loaded<T>);
    });
  } else if (node.op == Op::kConstant) {
    std::fill(own.begin(), own.end(), loaded(node.detail));
  } else {
    for (size_t at = 0; at < own.size(); ++at) {
      const auto operand = [&](size_t i) {
        const int arg = node.args[std::min(i, node.args.size() - 1)];
        return values[arg][sourceOf(at, node.shape.dims(), nodes[arg].shape.dims())];
      };
      own[at] = elementOf(node, nodes[node.args.back()].type, operand(0), operand(1), operand(2));
    }
  }
  return own;
}

}  // namespace
}  // namespace map

void MapOp::reference(const MapProblem& problem) {
  const map::Graph& graph = problem.planned->graph;
  std::vector<size_t> uses(graph.nodes.size());
  for (const int result : graph.results) ++uses[result];
  for (const map::Node& node : graph.nodes) {
    for (const int arg : node.args) ++uses[arg];
  }
  std::vector<map::Scalars> values;
  for (const map::Node& node : graph.nodes) {
    map::Scalars own = map::valuesOf(problem, node, values);
    visitType(node.type, [&](auto zero) {
      for (map::Scalar& value : own) value = map::loaded(map::stored<decltype(zero)>(value));
    });
    values.push_back(std::move(own));
    for (const int arg : node.args) {
      if (--uses[arg] == 0) values[arg] = map::Scalars();
    }
  }
  for (size_t i = 0; i < graph.results.size(); ++i) {
    const Array& output = *problem.arrays[graph.inputCount() + i];
    const Array result(output.valueType(), output.shape());
    const map::Scalars& own = values[graph.results[i]];
    visitType(result.valueType(), [&](auto zero) {
      using T = decltype(zero);
      std::transform(own.begin(), own.end(), result.data<T>(), map::stored<T>);
    });
    output.copyFrom(result);
  }
}

}  // namespace paddle
