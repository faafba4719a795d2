#include "paddle/math/Compare.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "paddle/math/Where.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Which part of a complex NaN holds it depends on the order of operations.
bool isNan(complex128 value) { return std::isnan(value.real()) || std::isnan(value.imag()); }

template <class T>
double distance(T expected, T actual) {
  if constexpr (std::is_integral_v<T>) {
    // Subtracted before rounding to double, where neighbouring int64 values can be equal.
    return static_cast<double>(static_cast<uint64_t>(std::max(expected, actual)) -
                               static_cast<uint64_t>(std::min(expected, actual)));
  } else {
    const complex128 e = widenValue(expected);
    const complex128 a = widenValue(actual);
    if (e == a || (isNan(e) && isNan(a))) return 0;
    return isFinite(e) && isFinite(a) ? std::abs(e - a) : INFINITY;
  }
}

template <class T>
double magnitude(T value) {
  const complex128 wide = widenValue(value);
  if (!isFinite(wide)) return 0;
  return kIsComplex<T> ? std::abs(wide) : std::abs(wide.real());
}

template <class T>
std::string valueText(T value) {
  if constexpr (kIsComplex<T>) {
    return fmt::format("{}{:+}i", value.real(), value.imag());
  } else {
    return fmt::format("{}", +value);
  }
}

template <class T>
Comparison compareAs(const T* expected, const T* actual, const TensorShape& shape,
                     const Tolerance& tolerance) {
  const size_t count = shape.getElements();
  double largest = 0;
  for (size_t i = 0; i < count; ++i) largest = std::max(largest, magnitude(expected[i]));

  Comparison result;
  std::vector<bool> bad;
  size_t worst = 0;
  double worstDistance = 0;
  // In units of the largest element, so that squares neither overflow nor vanish.
  double errorSquares = 0;
  double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    const double d = distance(expected[i], actual[i]);
    const double size = magnitude(expected[i]);
    if ((d > tolerance.absolute && d > tolerance.relative * size) || d > tolerance.norm * largest) {
      if (result.badElements++ == 0) bad.resize(count);
      bad[i] = true;
    }
    if (d > worstDistance) {
      worstDistance = d;
      worst = i;
    }
    errorSquares += (d / largest) * (d / largest);
    squares += (size / largest) * (size / largest);
  }
  if (worstDistance == 0) return result;

  result.error = largest == 0
                     ? INFINITY
                     : std::max(worstDistance / largest, std::sqrt(errorSquares / squares));
  result.passed = result.badElements == 0 && result.error <= tolerance.norm;
  if (!result.passed) {
    result.report = fmt::format(
        "{} of {} elements differ; the error relative to the norm is {:.3g} and its bound {:.3g}; "
        "the worst element, at {}, is {} instead of {}{}",
        result.badElements, count, result.error, tolerance.norm, indexText(shape, worst),
        valueText(actual[worst]), valueText(expected[worst]), whereText(shape, bad));
  }
  return result;
}

}  // namespace

std::string indexText(const TensorShape& shape, size_t flat) {
  std::vector<size_t> index(shape.ndims());
  for (size_t dim = shape.ndims(); dim-- > 0; flat /= shape[dim]) index[dim] = flat % shape[dim];
  return fmt::format("({})", fmt::join(index, ", "));
}

std::string elementText(const Array& array, size_t flat) {
  return visitType(array.valueType(),
                   [&](auto zero) { return valueText(array.data<decltype(zero)>()[flat]); });
}

double machineEpsilon(ValueType type) {
  if (isIntegerType(type)) return 0;
  if (type == VALUE_TYPE_BFLOAT16) return 0x1p-7;
  const size_t partBytes = alignOfValueType(type);
  return partBytes == 2 ? 0x1p-10 : partBytes == 4 ? 0x1p-23 : 0x1p-52;
}

Tolerance Tolerance::of(ValueType type) {
  const size_t partBytes = alignOfValueType(type);
  return of(type, partBytes == 2 ? 4 : partBytes == 4 ? 256 : 4096);
}

Tolerance Tolerance::of(ValueType type, double epsilons) {
  if (isIntegerType(type)) return exact();
  const double norm = epsilons * machineEpsilon(type);
  if (type == VALUE_TYPE_BFLOAT16) return {8e-2, 8e-2, norm};
  switch (alignOfValueType(type)) {
    case 2:
      return {1e-2, 1e-2, norm};
    case 4:
      return {1e-3, 1e-4, norm};
    default:
      return {1e-10, 1e-11, norm};
  }
}

Comparison compareArrays(const Array& expected, const Array& actual, const Tolerance& tolerance) {
  if (expected.valueType() != actual.valueType() || expected.shape() != actual.shape()) {
    fail("cannot compare {} with {}", expected.toString(), actual.toString());
  }
  const Array e = expected.hostContiguous();
  const Array a = actual.hostContiguous();
  return visitType(e.valueType(), [&](auto zero) {
    // A bool that was never written may hold any byte, and must not pass for true.
    using T = std::conditional_t<std::is_same_v<decltype(zero), bool>, uint8_t, decltype(zero)>;
    return compareAs(static_cast<const T*>(e.data()), static_cast<const T*>(a.data()), e.shape(),
                     tolerance);
  });
}

}  // namespace paddle
