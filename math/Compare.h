// Whether two results agree up to rounding.
#pragma once

#include <string>

#include "paddle/math/Array.h"

namespace paddle {

/// How far a result may lie from the expected one. With d the difference between an element and its
/// expected value e, all of these must hold:
///  - Paddle's rule: d <= absolute or d <= relative * |e|;
///  - d <= norm * (the largest |e|), which catches one wrong element among millions;
///  - the 2-norm of all d <= norm * (the 2-norm of all e).
///
/// A NaN or an infinity must be matched by the same on the other side.
struct Tolerance {
  double absolute = 0;  ///< A difference that Paddle's rule always accepts.
  double relative = 0;  ///< The share of an element's own size that Paddle's rule accepts.
  double norm = 0;      ///< The share of the whole array's size that the last two rules accept.

  /// Allows no difference.
  static Tolerance exact() { return {}; }
  /// Room for the rounding of long sums. Integers are exact.
  static Tolerance of(ValueType type);
  /// The same, with `norm` this many times the type's machine epsilon.
  static Tolerance of(ValueType type, double epsilons);
};

/// What compareArrays() found.
struct Comparison {
  /// Whether every rule of the Tolerance holds.
  bool passed = true;
  /// How many elements break a rule on their own. With none, the 2-norm may still fail.
  size_t badElements = 0;
  /// The larger of the two ratios that `Tolerance::norm` bounds. Infinite for a stray NaN.
  double error = 0;
  /// For a failure: the counts and the worst element.
  std::string report;
};

/// Compares two arrays, in any place and layout. Throws if their types or shapes differ.
Comparison compareArrays(const Array& expected, const Array& actual, const Tolerance& tolerance);

/// The distance from 1 to the next number of a type, or of its parts. 0 for an integer type.
double machineEpsilon(ValueType type);

/// For reports: the indices of the element at row-major position `flat`.
std::string indexText(const TensorShape& shape, size_t flat);
/// For reports: the value at position `flat` of a contiguous host array.
std::string elementText(const Array& array, size_t flat);

}  // namespace paddle
