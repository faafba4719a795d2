// Plain loops, which the compiler turns into vector code once for each instruction set.
#include "paddle/function/map/cpu/Kernels.h"

#include <cmath>

#include "paddle/math/ConvertNumbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/map/cpu/Kernels.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::map::HWY_NAMESPACE {
namespace {

template <class T>
using Working = std::conditional_t<(sizeof(T) >= 4), T,
                                   std::conditional_t<std::is_integral_v<T>, int32_t, float>>;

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
    else if constexpr (kOp == Op::kDivide) return b == 0 ? T{0} : b == -1 ? static_cast<T>(-x) : a / b;
    else if constexpr (kOp == Op::kFmod) return b == 0 || b == -1 ? T{0} : a % b;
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

template <Op kOp, class T>
void compute(void* HWY_RESTRICT out, const void* a, const void* b, const void*, size_t count) {
  auto* results = static_cast<decltype(valueOf<kOp>(T(), T()))*>(out);
  for (size_t i = 0; i < count; ++i)
    results[i] = valueOf<kOp>(static_cast<const T*>(a)[i], static_cast<const T*>(b)[i]);
}

template <class T>
void choose(void* HWY_RESTRICT out, const void* truths, const void* a, const void* b,
            size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const T first = static_cast<const T*>(a)[i];
    const T second = static_cast<const T*>(b)[i];
    static_cast<T*>(out)[i] = static_cast<const int32_t*>(truths)[i] != 0 ? first : second;
  }
}

template <class To, class From>
HWY_INLINE To converted(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (std::abs(value) < 0x1p63F) return static_cast<To>(static_cast<int64_t>(value));
    return static_cast<To>(value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0);
  } else {
    return static_cast<To>(value);
  }
}

// Strides that the compiler knows give vector code.
template <class To, class From, class ToStride, class FromStride>
HWY_INLINE void convertLine(To* HWY_RESTRICT to, ToStride toStride, const From* from,
                            FromStride fromStride, size_t count) {
  for (int64_t i = 0; i < static_cast<int64_t>(count); ++i)
    to[i * toStride] = converted<To>(from[i * fromStride]);
}

template <int64_t kStride>
constexpr std::integral_constant<int64_t, kStride> kBy;

template <class To, class From>
HWY_NOINLINE void convertRun(To* to, const From* from, size_t count) {
  if constexpr (std::is_class_v<From> || (std::is_class_v<To> && std::is_same_v<From, float>)) {
    convertNumbers(to, from, count);
  } else {
    convertLine(to, kBy<1>, from, kBy<1>, count);
  }
}

template <class To, class From>
void cast(void* out, const void* a, const void*, const void*, size_t count) {
  convertRun(static_cast<To*>(out), static_cast<const From*>(a), count);
}

template <class Narrow, class From>
void narrow(void* out, const void* a, const void*, const void*, size_t count) {
  alignas(64) char rounded[kTileElements * sizeof(Narrow)];
  cast<Narrow, From>(rounded, a, a, a, count);
  cast<Working<Narrow>, Narrow>(out, rounded, a, a, count);
}

HWY_INLINE void joinRows(Patch& patch) {
  if (patch.rowStride != patch.colStride * static_cast<int64_t>(patch.cols)) return;
  patch.cols *= patch.rows;
  patch.rows = 1;
}

template <class T>
void load(void* out, Patch from) {
  joinRows(from);
  const size_t count = from.cols;
  auto* to = static_cast<Working<T>*>(out);
  for (int64_t row = 0; row < static_cast<int64_t>(from.rows); ++row, to += count) {
    const T* line = static_cast<const T*>(from.data) + row * from.rowStride;
    if (from.colStride == 1 && count >= 8) {
      convertRun(to, line, count);
    } else if (std::is_floating_point_v<T> && from.colStride == 2) {
      convertLine(to, kBy<1>, line, kBy<2>, count);
    } else if (sizeof(T) >= 4 && from.colStride == 0) {
      convertLine(to, kBy<1>, line, kBy<0>, count);
    } else {
      convertLine(to, kBy<1>, line, from.colStride, count);
    }
  }
}

// Any byte but 0 is true.
void loadTruths(void* out, Patch from) {
  load<uint8_t>(out, from);
  auto* truths = static_cast<int32_t*>(out);
  for (size_t i = 0; i < from.rows * from.cols; ++i) truths[i] = truths[i] != 0 ? 1 : 0;
}

template <class T>
void save(Patch to, const void* re, const void* im) {
  joinRows(to);
  const size_t count = to.cols;
  for (size_t row = 0; row < to.rows; ++row) {
    T* HWY_RESTRICT line = static_cast<T*>(to.data) + static_cast<int64_t>(row) * to.rowStride;
    const auto* from = static_cast<const Working<T>*>(re) + row * count;
    if constexpr (std::is_floating_point_v<T>) {
      if (im != nullptr) {
        const T* second = static_cast<const T*>(im) + row * count;
        if (to.colStride == 2) {
          for (size_t i = 0; i < count; ++i) {
            line[2 * i] = from[i];
            line[2 * i + 1] = second[i];
          }
          continue;
        }
        convertLine(line + 1, to.colStride, second, kBy<1>, count);
      }
    }
    if (to.colStride == 1 && count >= 8) {
      convertRun(line, from, count);
    } else {
      convertLine(line, to.colStride, from, kBy<1>, count);
    }
  }
}

// A row's values meet in a fixed number of lanes, so every processor adds them in one order.
template <Op kOp, class Total, class T>
HWY_INLINE Total totalOf(Total total, const T* values, size_t count) {
  constexpr size_t kLanes = 16;
  size_t done = 0;
  if (count >= kLanes) {
    Total lanes[kLanes];
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = values[i];
    for (done = kLanes; done + kLanes <= count; done += kLanes) {
#pragma omp simd
      for (size_t i = 0; i < kLanes; ++i)
        lanes[i] = valueOf<kOp, Total>(lanes[i], values[done + i]);
    }
    for (size_t half = kLanes / 2; half > 0; half /= 2) {
      for (size_t i = 0; i < half; ++i) lanes[i] = valueOf<kOp>(lanes[i], lanes[i + half]);
    }
    total = valueOf<kOp>(total, lanes[0]);
  }
  for (; done < count; ++done) total = valueOf<kOp, Total>(total, values[done]);
  return total;
}

template <Op kOp, class T>
void accumulate(Patch totals, const void* values) {
  using Total = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  joinRows(totals);
  for (size_t row = 0; row < totals.rows; ++row) {
    Total* HWY_RESTRICT line = static_cast<Total*>(totals.data) + row * totals.rowStride;
    const T* own = static_cast<const T*>(values) + row * totals.cols;
    if (totals.colStride == 0) {
      *line = totalOf<kOp>(*line, own, totals.cols);
    } else {
      for (size_t i = 0; i < totals.cols; ++i) line[i] = valueOf<kOp, Total>(line[i], own[i]);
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
Compute computeOn(const Instruction& instruction) {
  const Op op = instruction.op;
  const ValueType to = op == Op::kNarrow ? instruction.narrow : instruction.type;
  if (op == Op::kWhere) return choose<T>;
  if (op == Op::kCast) {
    return to == VALUE_TYPE_INT32   ? cast<int32_t, T>
           : to == VALUE_TYPE_INT64 ? cast<int64_t, T>
           : to == VALUE_TYPE_FLOAT ? cast<float, T>
                                    : cast<double, T>;
  }
  if (const Compute found = among<T, Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kFmod,
                                  Op::kNegative, Op::kAbs, Op::kMinimum, Op::kMaximum, Op::kEqual,
                                  Op::kNotEqual, Op::kLess, Op::kLessEqual>(op))
    return found;
  if constexpr (std::is_integral_v<T>) {
    if (op != Op::kNarrow)
      return among<T, Op::kPower, Op::kAnd, Op::kOr, Op::kXor, Op::kShiftLeft, Op::kShiftRight>(op);
    return to == VALUE_TYPE_INT8    ? narrow<int8_t, int32_t>
           : to == VALUE_TYPE_INT16 ? narrow<int16_t, int32_t>
                                    : narrow<uint8_t, int32_t>;
  } else {
    if (op == Op::kNarrow)
      return to == VALUE_TYPE_FLOAT16 ? narrow<float16, T> : narrow<bfloat16, T>;
    if (isFromLibrary(op)) return libraryKernel(op, to);
    return among<T, Op::kSqrt, Op::kCopysign, Op::kFloor, Op::kCeil, Op::kTrunc, Op::kRint>(op);
  }
}

Compute findCompute(const Instruction& instruction, ValueType from) {
  return visitTypeAmong<int32_t, int64_t, float, double>(
      from, [&](auto zero) { return computeOn<decltype(zero)>(instruction); });
}

template <class Visit>
auto visitPart(ValueType type, const Visit& visit) {
  return visitTypeAmong<float, double, int32_t, int64_t, float16, bfloat16, int8_t, int16_t,
                        uint8_t>(type == VALUE_TYPE_BOOL ? VALUE_TYPE_BYTE : partTypeOf(type),
                                 visit);
}

Load findLoad(ValueType stored) {
  if (stored == VALUE_TYPE_BOOL) return loadTruths;
  return visitPart(stored, [](auto zero) -> Load { return load<decltype(zero)>; });
}

Save findSave(ValueType stored) {
  return visitPart(stored, [](auto zero) -> Save { return save<decltype(zero)>; });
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
HWY_EXPORT(findLoad);
HWY_EXPORT(findSave);
HWY_EXPORT(findAccumulate);

Compute computeKernel(const Instruction& instruction, ValueType from) {
  return HWY_DYNAMIC_DISPATCH(findCompute)(instruction, from);
}

Load loadKernel(ValueType stored) { return HWY_DYNAMIC_DISPATCH(findLoad)(stored); }

Save saveKernel(ValueType stored) { return HWY_DYNAMIC_DISPATCH(findSave)(stored); }

Accumulate accumulateKernel(Op op, ValueType from) {
  return HWY_DYNAMIC_DISPATCH(findAccumulate)(op, from);
}

}  // namespace paddle::map
#endif
