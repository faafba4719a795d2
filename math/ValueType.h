// The types of elements, and how to go between a C++ type and its ValueType.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>

#include "paddle/math/Float16.h"
#include "paddle/math/base/Exception.h"

namespace paddle {

#ifdef PADDLE_TYPE_DOUBLE
using real = double;
#else
/// Paddle's default type: float, or double in code compiled with PADDLE_TYPE_DOUBLE.
using real = float;
#endif
/// A complex number of two floats, named as in NumPy.
using complex64 = std::complex<float>;
/// A complex number of two doubles, named as in NumPy.
using complex128 = std::complex<double>;

/// The type of an array's elements.
enum ValueType {
  VALUE_TYPE_INT32 = 0,   ///< `int32_t`
  VALUE_TYPE_FLOAT,       ///< `float`
  VALUE_TYPE_DOUBLE,      ///< `double`
  VALUE_TYPE_BYTE,        ///< `uint8_t`
  VALUE_TYPE_FLOAT16,     ///< paddle::float16
  VALUE_TYPE_COMPLEX64,   ///< paddle::complex64
  VALUE_TYPE_COMPLEX128,  ///< paddle::complex128
  VALUE_TYPE_INT64,       ///< `int64_t`
  VALUE_TYPE_BFLOAT16,    ///< paddle::bfloat16
  VALUE_TYPE_INT8,        ///< `int8_t`
  VALUE_TYPE_INT16,       ///< `int16_t`
  VALUE_TYPE_BOOL,        ///< `bool`
  VALUE_TYPE_UINT16,      ///< `uint16_t`
  VALUE_TYPE_UINT32,      ///< `uint32_t`
  VALUE_TYPE_UINT64,      ///< `uint64_t`
};

/// Every ValueType.
inline constexpr std::array<ValueType, 15> kValueTypes = {
    VALUE_TYPE_FLOAT16,   VALUE_TYPE_BFLOAT16,   VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE,
    VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128, VALUE_TYPE_INT8,  VALUE_TYPE_INT16,
    VALUE_TYPE_INT32,     VALUE_TYPE_INT64,      VALUE_TYPE_BYTE,  VALUE_TYPE_UINT16,
    VALUE_TYPE_UINT32,    VALUE_TYPE_UINT64,     VALUE_TYPE_BOOL};

/// `DataType<T>::value` is the ValueType of T, and `name` is what NumPy calls it.
template <class T>
struct DataType;

/// @cond
#define PADDLE_DATA_TYPE(T, kValue, kName)     \
  template <>                                  \
  struct DataType<T> {                         \
    static constexpr ValueType value = kValue; \
    static constexpr const char* name = kName; \
  }
PADDLE_DATA_TYPE(int32_t, VALUE_TYPE_INT32, "int32");
PADDLE_DATA_TYPE(float, VALUE_TYPE_FLOAT, "float32");
PADDLE_DATA_TYPE(double, VALUE_TYPE_DOUBLE, "float64");
PADDLE_DATA_TYPE(uint8_t, VALUE_TYPE_BYTE, "uint8");
PADDLE_DATA_TYPE(float16, VALUE_TYPE_FLOAT16, "float16");
PADDLE_DATA_TYPE(complex64, VALUE_TYPE_COMPLEX64, "complex64");
PADDLE_DATA_TYPE(complex128, VALUE_TYPE_COMPLEX128, "complex128");
PADDLE_DATA_TYPE(int64_t, VALUE_TYPE_INT64, "int64");
PADDLE_DATA_TYPE(bfloat16, VALUE_TYPE_BFLOAT16, "bfloat16");
PADDLE_DATA_TYPE(int8_t, VALUE_TYPE_INT8, "int8");
PADDLE_DATA_TYPE(int16_t, VALUE_TYPE_INT16, "int16");
PADDLE_DATA_TYPE(bool, VALUE_TYPE_BOOL, "bool");
PADDLE_DATA_TYPE(uint16_t, VALUE_TYPE_UINT16, "uint16");
PADDLE_DATA_TYPE(uint32_t, VALUE_TYPE_UINT32, "uint32");
PADDLE_DATA_TYPE(uint64_t, VALUE_TYPE_UINT64, "uint64");
#undef PADDLE_DATA_TYPE
/// @endcond

/// Whether T is a std::complex.
template <class T>
inline constexpr bool kIsComplex = false;
/// It is, whatever the type of its parts.
template <class R>
inline constexpr bool kIsComplex<std::complex<R>> = true;

/// The type of a complex number's parts; any other type is its own.
template <class T>
struct PartType {
  using Type = T;  ///< T itself.
};
/// The case of a complex number.
template <class R>
struct PartType<std::complex<R>> {
  using Type = R;  ///< The type of its real part and of its imaginary one.
};
/// `float` for complex64, `double` for complex128, and else T.
template <class T>
using PartOf = typename PartType<T>::Type;

/// Calls `visit(T())` for the one among `T, Rest...` that `type` names. Throws if there is none.
template <class T, class... Rest, class Visitor>
auto visitTypeAmong(ValueType type, Visitor&& visit) {
  if (type == DataType<T>::value) return visit(T());
  if constexpr (sizeof...(Rest) > 0) {
    return visitTypeAmong<Rest...>(type, visit);
  } else {
    throw Exception("unsupported value type " + std::to_string(type));
  }
}

/// Calls `visit(T())` for the C++ type that `type` names, and returns its result.
template <class Visitor>
auto visitType(ValueType type, Visitor&& visit) {
  return visitTypeAmong<float, double, complex64, complex128, int32_t, int64_t, uint8_t, float16,
                        bfloat16, int8_t, int16_t, bool, uint16_t, uint32_t, uint64_t>(type, visit);
}

/// The same among float, double, complex64 and complex128. Any other type throws.
template <class Visitor>
auto visitBlasType(ValueType type, Visitor&& visit) {
  return visitTypeAmong<float, double, complex64, complex128>(type, visit);
}

/// The one of four choices that is for T, in the order of `visitBlasType`.
template <class T, class... Choices>
auto choiceFor(Choices... choices) {
  return std::get<(kIsComplex<T> ? 2 : 0) + sizeof(PartOf<T>) / 8>(std::tuple(choices...));
}

/// The type of a complex type's parts. Any other type is its own.
inline ValueType partTypeOf(ValueType type) {
  return visitType(type, [](auto zero) { return DataType<PartOf<decltype(zero)>>::value; });
}

/// The bytes of one element. The spelling is Paddle's.
inline int sizeOfValuType(ValueType type) {
  return visitType(type, [](auto zero) { return static_cast<int>(sizeof(zero)); });
}

/// The alignment that C++ gives the type: a complex number is aligned as its parts are.
inline size_t alignOfValueType(ValueType type) {
  return visitType(type, [](auto zero) { return sizeof(PartOf<decltype(zero)>); });
}

/// NumPy's name, such as "float32".
inline const char* valueTypeName(ValueType type) {
  return visitType(type, [](auto zero) { return DataType<decltype(zero)>::name; });
}

/// Whether it is complex64 or complex128.
inline bool isComplexType(ValueType type) {
  return type == VALUE_TYPE_COMPLEX64 || type == VALUE_TYPE_COMPLEX128;
}

/// Whether its values are whole numbers, as those of bool are too.
inline bool isIntegerType(ValueType type) {
  return visitType(type, [](auto zero) { return std::is_integral_v<decltype(zero)>; });
}

/// Whether it is uint8, uint16, uint32 or uint64.
inline bool isUnsignedType(ValueType type) {
  return type != VALUE_TYPE_BOOL &&
         visitType(type, [](auto zero) { return std::is_unsigned_v<decltype(zero)>; });
}

/// Any element as a complex128. Only an integer beyond 2^53 is rounded.
template <class T>
complex128 widenValue(T value) {
  if constexpr (kIsComplex<T>) {
    return complex128(value);
  } else {
    return static_cast<double>(value);
  }
}

/// Converts to T, as `static_cast` does. A real T takes the real part.
template <class T>
T narrowValue(complex128 value) {
  if constexpr (kIsComplex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

}  // namespace paddle
