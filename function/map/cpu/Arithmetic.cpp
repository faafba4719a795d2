// Plain loops, which the compiler turns into vector code once for each instruction set.
#include <cmath>

#include "paddle/function/map/cpu/Kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/map/cpu/Arithmetic.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::map::HWY_NAMESPACE {
namespace {

// Unsigned for an integer, so that its arithmetic wraps.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, hwy::MakeUnsigned<T>, T>;

template <class T>
HWY_INLINE T integerPower(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  Wrapping<T> power = 1;
  auto square = static_cast<Wrapping<T>>(base);
  for (auto rest = static_cast<Wrapping<T>>(exponent); rest != 0; rest /= 2, square *= square)
    power *= rest % 2 == 1 ? square : 1;
  return static_cast<T>(power);
}

// The quotient of two int32 is exact enough in float64, for which there are vector instructions.
template <class T>
HWY_INLINE T quotientOf(T a, T b) {
  const T divisor = b == 0 || b == -1 ? 1 : b;
  const T quotient =
      sizeof(T) == 4 ? static_cast<T>(static_cast<double>(a) / divisor) : a / divisor;
  return b == 0 ? 0 : b == -1 ? static_cast<T>(-static_cast<Wrapping<T>>(a)) : quotient;
}

// clang-format off
template <Op kOp, class T>
HWY_INLINE auto valueOf(T a, T b) {
  [[maybe_unused]] const auto x = static_cast<Wrapping<T>>(a);
  [[maybe_unused]] const auto y = static_cast<Wrapping<T>>(b);
  if constexpr (kOp == Op::kAdd || kOp == Op::kSum) return static_cast<T>(x + y);
  else if constexpr (kOp == Op::kSubtract) return static_cast<T>(x - y);
  else if constexpr (kOp == Op::kMultiply) return static_cast<T>(x * y);
  else if constexpr (kOp == Op::kNegative) return static_cast<T>(-x);
  else if constexpr (kOp == Op::kMinimum || kOp == Op::kMin) return a < b || std::isnan(a) ? a : b;
  else if constexpr (kOp == Op::kMaximum || kOp == Op::kMax) return a > b || std::isnan(a) ? a : b;
  else if constexpr (kOp == Op::kEqual) return int32_t{a == b};
  else if constexpr (kOp == Op::kNotEqual) return int32_t{a != b};
  else if constexpr (kOp == Op::kLess) return int32_t{a < b};
  else if constexpr (kOp == Op::kLessEqual) return int32_t{a <= b};
  else if constexpr (std::is_integral_v<T>) {
    if constexpr (kOp == Op::kAbs) return static_cast<T>(a < 0 ? -x : x);
    else if constexpr (kOp == Op::kDivide) return quotientOf(a, b);
    else if constexpr (kOp == Op::kFmod) return static_cast<T>(b == 0 ? 0 : x - quotientOf(a, b) * y);
    else if constexpr (kOp == Op::kPower) return integerPower(a, b);
    else if constexpr (kOp == Op::kAnd) return a & b;
    else if constexpr (kOp == Op::kOr) return a | b;
    else if constexpr (kOp == Op::kXor) return a ^ b;
    else if constexpr (kOp == Op::kShiftLeft) return static_cast<T>(x << y % (8 * sizeof(T)));
    else return a >> y % (8 * sizeof(T));
  }
  else if constexpr (kOp == Op::kAbs) return std::abs(a);
  else if constexpr (kOp == Op::kDivide) return a / b;
  else if constexpr (kOp == Op::kFmod) return std::fmod(a, b);
  else if constexpr (kOp == Op::kSqrt) return std::sqrt(a);
  else if constexpr (kOp == Op::kCopysign) return std::copysign(a, b);
  else if constexpr (kOp == Op::kFloor) return std::floor(a);
  else if constexpr (kOp == Op::kCeil) return std::ceil(a);
  else if constexpr (kOp == Op::kTrunc) return std::trunc(a);
  else return std::rint(a);
}
// clang-format on

template <class T>
HWY_INLINE const T* sourceAt(const Sources& in, size_t number) {
  return static_cast<const T*>(in[number]);
}

template <Op kOp, class T>
void compute(void* out, const Sources& in, size_t count) {
  auto* results = static_cast<decltype(valueOf<kOp>(T(), T()))*>(out);
  const T* a = sourceAt<T>(in, 0);
  const T* b = sourceAt<T>(in, 1);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) results[i] = valueOf<kOp>(a[i], b[i]);
}

template <Op kOp, class T, bool kFirst, bool kSecond>
void combine(void* out, const Sources& in, size_t count) {
  const T* a = sourceAt<T>(in, 0);
  const T* b = sourceAt<T>(in, 1);
  const T* c = sourceAt<T>(in, kFirst ? 2 : 1);
  const T* d = sourceAt<T>(in, 3);
#pragma omp simd
  for (size_t i = 0; i < count; ++i)
    static_cast<T*>(out)[i] =
        valueOf<kOp, T>(kFirst ? a[i] * b[i] : a[i], kSecond ? c[i] * d[i] : c[i]);
}

template <class T>
void choose(void* out, const Sources& in, size_t count) {
  const auto* truths = sourceAt<int32_t>(in, 0);
  const T* a = sourceAt<T>(in, 1);
  const T* b = sourceAt<T>(in, 2);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    const T first = a[i];
    const T second = b[i];
    static_cast<T*>(out)[i] = truths[i] != 0 ? first : second;
  }
}

// A row's values meet in a fixed number of lanes, so every processor adds them in one order.
template <Op kOp, class Total, class T>
HWY_INLINE Total totalOf(Total total, const T* values, size_t count) {
  using Lane = std::conditional_t<kOp == Op::kSum, Total, T>;
  constexpr size_t kLanes = 128 / sizeof(Lane);
  size_t done = 0;
  if (count >= kLanes) {
    Lane lanes[kLanes];
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = values[i];
    for (done = kLanes; done + kLanes <= count; done += kLanes) {
#pragma omp simd
      for (size_t i = 0; i < kLanes; ++i) lanes[i] = valueOf<kOp, Lane>(lanes[i], values[done + i]);
    }
#pragma GCC unroll 5
    for (size_t half = kLanes / 2; half > 0; half /= 2) {
      for (size_t i = 0; i < half; ++i) lanes[i] = valueOf<kOp>(lanes[i], lanes[i + half]);
    }
    total = valueOf<kOp, Total>(total, lanes[0]);
  }
  for (; done < count; ++done) total = valueOf<kOp, Total>(total, values[done]);
  return total;
}

template <Op kOp, class T>
void accumulate(Patch totals, const void* values) {
  using Total = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  totals.joinRows();
  const auto [data, rows, cols, rowStride, colStride] = totals;
  auto* HWY_RESTRICT line = static_cast<Total*>(data);
  const T* own = static_cast<const T*>(values);
  if (colStride == 0 && rowStride == 1 && cols < kShortRow) {
    for (size_t col = 0; col < cols; ++col) {
      for (size_t i = 0; i < rows; ++i) line[i] = valueOf<kOp, Total>(line[i], own[i * cols + col]);
    }
    return;
  }
  for (size_t row = 0; row < rows; ++row, line += rowStride, own += cols) {
    if (colStride == 0) {
      *line = totalOf<kOp>(*line, own, cols);
    } else {
      for (size_t i = 0; i < cols; ++i) line[i] = valueOf<kOp, Total>(line[i], own[i]);
    }
  }
}

template <class T, Op... kOps>
Compute among(Op op) {
  Compute found = nullptr;
  ((found = op == kOps ? compute<kOps, T> : found), ...);
  return found;
}

template <class T>
Compute computeOn(Op op) {
  if (op == Op::kWhere) return choose<T>;
  if (const Compute found = among<T, Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kFmod,
                                  Op::kNegative, Op::kAbs, Op::kMinimum, Op::kMaximum, Op::kEqual,
                                  Op::kNotEqual, Op::kLess, Op::kLessEqual>(op))
    return found;
  if constexpr (std::is_integral_v<T>) {
    return among<T, Op::kPower, Op::kAnd, Op::kOr, Op::kXor, Op::kShiftLeft, Op::kShiftRight>(op);
  } else {
    if (isFromLibrary(op)) return libraryKernel(op, DataType<T>::value);
    return among<T, Op::kSqrt, Op::kCopysign, Op::kFloor, Op::kCeil, Op::kTrunc, Op::kRint>(op);
  }
}

Compute findCompute(Op op, ValueType from) {
  return visitTypeAmong<int32_t, int64_t, float, double>(
      from, [&](auto zero) { return computeOn<decltype(zero)>(op); });
}

template <Op kOp, class T>
Compute combineOn(bool first, bool second) {
  return !second ? combine<kOp, T, true, false>
         : first ? combine<kOp, T, true, true>
                 : combine<kOp, T, false, true>;
}

Compute findCombine(Op op, ValueType type, bool first, bool second) {
  return visitTypeAmong<float, double>(type, [&](auto zero) {
    using T = decltype(zero);
    return (op == Op::kAdd ? combineOn<Op::kAdd, T> : combineOn<Op::kSubtract, T>)(first, second);
  });
}

Accumulate findAccumulate(Op op, ValueType from) {
  return visitTypeAmong<int32_t, int64_t, float, double>(from, [op](auto zero) -> Accumulate {
    using T = decltype(zero);
    return op == Op::kSum   ? accumulate<Op::kSum, T>
           : op == Op::kMax ? accumulate<Op::kMax, T>
                            : accumulate<Op::kMin, T>;
  });
}

}  // namespace
}  // namespace paddle::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::map {

HWY_EXPORT(findCompute);
HWY_EXPORT(findCombine);
HWY_EXPORT(findAccumulate);

Compute computeKernel(Op op, ValueType from) { return HWY_DYNAMIC_DISPATCH(findCompute)(op, from); }

Compute productsKernel(Op op, ValueType type, bool firstIsProduct, bool secondIsProduct) {
  return HWY_DYNAMIC_DISPATCH(findCombine)(op, type, firstIsProduct, secondIsProduct);
}

Accumulate accumulateKernel(Op op, ValueType from) {
  return HWY_DYNAMIC_DISPATCH(findAccumulate)(op, from);
}

}  // namespace paddle::map
#endif
