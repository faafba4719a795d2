// The half-precision value type.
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

}  // namespace paddle
