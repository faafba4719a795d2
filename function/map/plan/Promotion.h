// NumPy 2's rules for the type of a result. bfloat16 meets the others as float16 does.
#pragma once

#include "paddle/function/map/text/Operation.h"
#include "paddle/math/ValueType.h"

namespace paddle::map {

inline Kind kindOf(ValueType type) {
  return type == VALUE_TYPE_BOOL ? Kind::kBool
         : isIntegerType(type)   ? Kind::kInteger
         : isComplexType(type)   ? Kind::kComplex
                                 : Kind::kReal;
}

/// The narrowest floating-point type for an integer type's values. Any other is its own.
inline ValueType floatTypeFor(ValueType type) {
  if (!isIntegerType(type)) return type;
  const int bytes = sizeOfValuType(type);
  return bytes == 1 ? VALUE_TYPE_FLOAT16 : bytes == 2 ? VALUE_TYPE_FLOAT : VALUE_TYPE_DOUBLE;
}

inline ValueType complexTypeFor(ValueType type) {
  return alignOfValueType(floatTypeFor(type)) == 8 ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_COMPLEX64;
}

/// For an unsigned type, the narrowest one with a sign that has its range.
inline ValueType signedTypeFor(ValueType type) {
  return type == VALUE_TYPE_BYTE     ? VALUE_TYPE_INT16
         : type == VALUE_TYPE_UINT16 ? VALUE_TYPE_INT32
         : type == VALUE_TYPE_UINT32 ? VALUE_TYPE_INT64
                                     : VALUE_TYPE_DOUBLE;
}

/// The narrowest type that holds the values of both.
inline ValueType promote(ValueType a, ValueType b) {
  if (kindOf(a) < kindOf(b)) std::swap(a, b);
  if (a == b || b == VALUE_TYPE_BOOL) return a;
  if (isComplexType(a))
    return a == complexTypeFor(b) || a == VALUE_TYPE_COMPLEX128 ? a : VALUE_TYPE_COMPLEX128;
  if (kindOf(a) > kindOf(b))
    return sizeOfValuType(a) >= sizeOfValuType(floatTypeFor(b)) ? a : floatTypeFor(b);
  if (isUnsignedType(a) != isUnsignedType(b))
    return isUnsignedType(a) ? promote(signedTypeFor(a), b) : promote(a, signedTypeFor(b));
  if (sizeOfValuType(a) != sizeOfValuType(b)) return sizeOfValuType(a) > sizeOfValuType(b) ? a : b;
  return VALUE_TYPE_FLOAT;
}

/// The same for an array and a number without a type, which counts only if it is of a higher kind.
inline ValueType promote(ValueType type, Kind number) {
  if (number <= kindOf(type)) return type;
  if (number != Kind::kComplex) return number == Kind::kReal ? VALUE_TYPE_DOUBLE : VALUE_TYPE_INT64;
  return isIntegerType(type) ? VALUE_TYPE_COMPLEX128 : complexTypeFor(type);
}

}  // namespace paddle::map
