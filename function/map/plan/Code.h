// What a pass does to one element, as both devices run it: operations on real numbers of four
// types. Complex numbers are pairs of them, and narrower types are rounded or wrapped after each
// step, as NumPy does. So the devices give the same bits, up to the mathematical library and the
// order of sums.
#pragma once

#include "paddle/function/map/plan/Graph.h"

namespace paddle::map {

/// int32, int64, float32 or float64: what holds a value of `type`, or each part of one. Of a
/// uint64, int64 holds the bits.
inline ValueType workingTypeOf(ValueType type) {
  if (type == VALUE_TYPE_UINT32 || type == VALUE_TYPE_UINT64) return VALUE_TYPE_INT64;
  const ValueType part = partTypeOf(type);
  if (sizeOfValuType(part) >= 4) return part;
  return isIntegerType(part) ? VALUE_TYPE_INT32 : VALUE_TYPE_FLOAT;
}

/// A truth is an int32 of 0 or 1. On integers kDivide rounds towards zero, it and kFmod give 0 for
/// a divisor of 0, a shift takes its count modulo the width, and everything wraps. A cast to an
/// integer goes through int64, at whose ends it stops, and makes 0 of a NaN.
struct Instruction {
  Op op;
  /// The working type of its result.
  ValueType type;
  /// Earlier instructions.
  std::vector<int> args;
  /// The type that kNarrow rounds to, or that a number has.
  ValueType narrow = VALUE_TYPE_BOOL;
  /// The operand of a load, or the term of a number, and 1 for its imaginary part.
  int source = 0;
  int part = 0;
  double constant = 0;
};

using Code = std::vector<Instruction>;

/// The bits of a number or a constant in its working type, in the low bytes.
int64_t bitsOf(const Instruction& instruction, const Numbers& numbers);

}  // namespace paddle::map
