// Whether two results agree up to rounding.
#pragma once

#include <string>

#include "paddle/math/Array.h"

namespace paddle {

/// With d the difference between an element and its expected value e, all of these must hold:
///  - Paddle's rule: d <= absolute or d <= relative * |e|;
///  - d <= norm * (the largest |e|), which catches one wrong element among millions;
///  - the 2-norm of all d <= norm * (the 2-norm of all e).
/// A NaN or an infinity must be matched by the same on the other side.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  double norm = 0;

  static Tolerance exact() { return {}; }
  /// Room for the rounding of long sums. Integers are exact.
  static Tolerance of(ValueType type);
  /// The same, with `norm` this many times the type's machine epsilon.
  static Tolerance of(ValueType type, double epsilons);
};

struct Comparison {
  bool passed = true;
  size_t badElements = 0;
  /// The larger of the two ratios that `Tolerance::norm` bounds. Infinite for a stray NaN.
  double error = 0;
  /// For a failure: the counts and the worst element.
  std::string report;
};

/// The arrays may be in any place and layout. Throws if their types or shapes differ.
Comparison compareArrays(const Array& expected, const Array& actual, const Tolerance& tolerance);

/// The distance from 1 to the next number of a type, or of its parts. 0 for an integer type.
double machineEpsilon(ValueType type);

/// For reports. `flat` counts the elements of a contiguous host array.
std::string indexText(const TensorShape& shape, size_t flat);
std::string elementText(const Array& array, size_t flat);

}  // namespace paddle
