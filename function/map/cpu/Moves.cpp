// Loads, stores and casts, as plain loops that are compiled once for each instruction set.
#include <cmath>

#include "paddle/function/map/cpu/Kernels.h"
#include "paddle/math/ConvertNumbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/map/cpu/Moves.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::map::HWY_NAMESPACE {
namespace {

template <class T>
using Working = std::conditional_t<
    std::is_same_v<T, uint32_t>, int64_t,
    std::conditional_t<(sizeof(T) >= 4), T,
                       std::conditional_t<std::is_integral_v<T>, int32_t, float>>>;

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
void cast(void* out, const Sources& in, size_t count) {
  const auto* from = static_cast<const From*>(in[0]);
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // Only the way to int32 has vector instructions on every processor.
    int beyond = 0;
    for (size_t i = 0; i < count; ++i) beyond |= std::abs(from[i]) < 0x1p31F ? 0 : 1;
    if (beyond == 0) {
      for (size_t i = 0; i < count; ++i) static_cast<To*>(out)[i] = static_cast<int32_t>(from[i]);
      return;
    }
  }
  convertRun(static_cast<To*>(out), from, count);
}

template <class Narrow, class From>
void narrow(void* out, const Sources& in, size_t count) {
  if constexpr (std::is_integral_v<Narrow>) {
    const auto* from = static_cast<const From*>(in[0]);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    for (size_t i = 0; i < count; ++i) static_cast<From*>(out)[i] = static_cast<Narrow>(from[i]);
  } else {
    alignas(64) char rounded[kTileElements * sizeof(Narrow)];
    cast<Narrow, From>(rounded, in, count);
    cast<float, Narrow>(out, {rounded}, count);
  }
}

template <class T>
void load(void* out, Patch from) {
  from.joinRows();
  const size_t count = from.cols;
  auto* to = static_cast<Working<T>*>(out);
  const T* line = static_cast<const T*>(from.data);
  if (count < kShortRow) {
    for (int64_t col = 0; col < static_cast<int64_t>(count); ++col)
      convertLine(to + col, static_cast<int64_t>(count), line + col * from.colStride,
                  from.rowStride, from.rows);
    return;
  }
  for (size_t row = 0; row < from.rows; ++row, to += count, line += from.rowStride) {
    if (from.colStride == 1) {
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
  to.joinRows();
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
    if (to.colStride == 1 && count >= kShortRow) {
      convertRun(line, from, count);
    } else {
      convertLine(line, to.colStride, from, kBy<1>, count);
    }
  }
}

template <int64_t kStep, class T, class Stride>
HWY_INLINE void scaleLine(T* HWY_RESTRICT line, Stride stride, const T* re, const T* im,
                          size_t count) {
  for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
    const T x = line[i * stride];
    const T y = line[i * stride + 1];
    line[i * stride] = x * re[i * kStep] - y * im[i * kStep];
    line[i * stride + 1] = x * im[i * kStep] + y * re[i * kStep];
  }
}

// `kStep` is the distance between the factors of a row, and 0 if it has only one.
template <class T, int64_t kStep>
void scale(Patch to, const void* re, const void* im) {
  if (kStep != 0) to.joinRows();
  const size_t factors = kStep != 0 ? to.cols : 1;
  for (size_t row = 0; row < to.rows; ++row) {
    T* line = static_cast<T*>(to.data) + static_cast<int64_t>(row) * to.rowStride;
    const T* x = static_cast<const T*>(re) + row * factors;
    const T* y = static_cast<const T*>(im) + row * factors;
    to.colStride == 2 ? scaleLine<kStep>(line, kBy<2>, x, y, to.cols)
                      : scaleLine<kStep>(line, to.colStride, x, y, to.cols);
  }
}

Save findScale(ValueType stored, bool byRows) {
  if (stored == VALUE_TYPE_COMPLEX64) return byRows ? scale<float, 0> : scale<float, 1>;
  return byRows ? scale<double, 0> : scale<double, 1>;
}

Compute findCast(ValueType to, ValueType from) {
  if (to == VALUE_TYPE_INT8) return narrow<int8_t, int32_t>;
  if (to == VALUE_TYPE_INT16) return narrow<int16_t, int32_t>;
  if (to == VALUE_TYPE_BYTE) return narrow<uint8_t, int32_t>;
  if (to == VALUE_TYPE_UINT16) return narrow<uint16_t, int32_t>;
  if (to == VALUE_TYPE_UINT32) return narrow<uint32_t, int64_t>;
  const bool isFloat = from == VALUE_TYPE_FLOAT;
  if (to == VALUE_TYPE_FLOAT16) return isFloat ? narrow<float16, float> : narrow<float16, double>;
  if (to == VALUE_TYPE_BFLOAT16)
    return isFloat ? narrow<bfloat16, float> : narrow<bfloat16, double>;
  return visitTypeAmong<int32_t, int64_t, float, double>(from, [to](auto zero) -> Compute {
    using T = decltype(zero);
    return to == VALUE_TYPE_INT32   ? cast<int32_t, T>
           : to == VALUE_TYPE_INT64 ? cast<int64_t, T>
           : to == VALUE_TYPE_FLOAT ? cast<float, T>
                                    : cast<double, T>;
  });
}

template <class Visit>
auto visitPart(ValueType type, const Visit& visit) {
  if (type == VALUE_TYPE_UINT64) return visit(int64_t());
  return visitTypeAmong<float, double, int32_t, int64_t, float16, bfloat16, int8_t, int16_t,
                        uint8_t, uint16_t, uint32_t>(
      type == VALUE_TYPE_BOOL ? VALUE_TYPE_BYTE : partTypeOf(type), visit);
}

Load findLoad(ValueType stored) {
  if (stored == VALUE_TYPE_BOOL) return loadTruths;
  return visitPart(stored, [](auto zero) -> Load { return load<decltype(zero)>; });
}

Save findSave(ValueType stored) {
  return visitPart(stored, [](auto zero) -> Save { return save<decltype(zero)>; });
}

}  // namespace
}  // namespace paddle::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::map {

HWY_EXPORT(findCast);
HWY_EXPORT(findLoad);
HWY_EXPORT(findSave);
HWY_EXPORT(findScale);

Compute castKernel(ValueType to, ValueType from) {
  return HWY_DYNAMIC_DISPATCH(findCast)(to, from);
}
Load loadKernel(ValueType stored) { return HWY_DYNAMIC_DISPATCH(findLoad)(stored); }
Save scaleKernel(ValueType stored, bool byRows) {
  return HWY_DYNAMIC_DISPATCH(findScale)(stored, byRows);
}
Save saveKernel(ValueType stored) { return HWY_DYNAMIC_DISPATCH(findSave)(stored); }

}  // namespace paddle::map
#endif
