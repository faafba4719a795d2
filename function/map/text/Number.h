// Numbers without a type: those in the text, and those of the key `numbers`. Like Python's scalars
// in NumPy 2, they take the type of the array that they meet. The host does their arithmetic, and a
// kernel gets the results as arguments, so another value compiles nothing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "paddle/function/map/text/Operation.h"
#include "paddle/math/ValueType.h"

namespace paddle::map {

struct Number {
  Kind kind = Kind::kInteger;
  /// It holds any integer below 2^64 exactly.
  long double real = 0;
  double imag = 0;

  complex128 value() const { return {static_cast<double>(real), imag}; }
  /// Whether an integer type holds this integer.
  bool fits(ValueType type) const;
};

/// Reads the whole of "3", "-0.5", "inf", "2j", "2i", "1-2j" or "true".
std::optional<Number> readNumber(std::string_view text);

/// Reads "a=0.5, n=3".
std::map<std::string, Number> readNumbers(const std::string& text);

/// An operator's result, as Python has it. A prefix ignores `b`. Throws for what Python refuses.
Number applyOperator(const Operation& operation, const Number& a, const Number& b);

}  // namespace paddle::map
