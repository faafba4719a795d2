// The two floating-point types of 16 bits.
#pragma once

#include <cstdint>

namespace paddle {

/// An IEEE 754 half-precision number. It is for storage: arithmetic goes through float.
struct float16 {  // NOLINT(readability-identifier-naming): spelled like the other value types
  /// The sign, 5 bits of exponent and 10 of fraction.
  uint16_t bits = 0;

  /// Zero.
  float16() = default;
  /// Rounds to the nearest, ties to even.
  explicit float16(double value);
  /// The exact value.
  operator float() const;
};

/// The upper half of a float, with its range and 8 bits of precision. It too is for storage.
struct bfloat16 {  // NOLINT(readability-identifier-naming): spelled like the other value types
  /// The sign, 8 bits of exponent and 7 of fraction.
  uint16_t bits = 0;

  /// Zero.
  bfloat16() = default;
  /// Rounds to the nearest, ties to even.
  explicit bfloat16(double value);
  /// The exact value.
  operator float() const;
};

}  // namespace paddle
