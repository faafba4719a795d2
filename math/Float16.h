#pragma once

#include <cstdint>

namespace paddle {

/// An IEEE 754 half-precision number. It is for storage: arithmetic goes through float.
struct float16 {  // NOLINT(readability-identifier-naming): spelled like the other value types
  uint16_t bits = 0;

  float16() = default;
  /// Rounds to the nearest, ties to even.
  explicit float16(double value);
  operator float() const;
};

}  // namespace paddle
