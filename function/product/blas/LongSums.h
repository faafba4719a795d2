// When equal terms are added one by one, their roundings do not cancel: the relative error grows to
// about a sixth of the machine epsilon for each addition. So long sums go in blocks, and the
// blocks' sums are added in double precision.
#pragma once

#include "paddle/math/ValueType.h"

namespace paddle {

/// T in double precision.
template <class T>
using DoubleOf = std::conditional_t<kIsComplex<T>, complex128, double>;

inline ValueType doubleTypeOf(ValueType type) {
  return isComplexType(type) ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_DOUBLE;
}

/// Whether it is one of the types of 16 bits, whose sums are taken in float32.
inline bool isHalfType(ValueType type) {
  return type == VALUE_TYPE_FLOAT16 || type == VALUE_TYPE_BFLOAT16;
}

/// The most products that may be added one by one. In single precision they stay within 1e-4.
inline size_t longestSerialSum(ValueType type) {
  switch (type) {
    case VALUE_TYPE_FLOAT:
      return 4096;
    case VALUE_TYPE_COMPLEX64:  // Each product adds twice to each part.
      return 2048;
    case VALUE_TYPE_FLOAT16:  // Its float32 sum then errs less than its one rounding does.
      return 16384;
    default:  // So does that of bfloat16, whose rounding is eight times as coarse.
      return size_t{1} << 17;
  }
}

/// The products in each block of a longer sum.
inline size_t sumBlockLength(ValueType type) { return longestSerialSum(type) / 2; }

}  // namespace paddle
