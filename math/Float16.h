#pragma once

#include <cstddef>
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

/// The same conversions for contiguous numbers, with vector instructions where there are some.
void convertNumbers(float* to, const float16* from, size_t count);
void convertNumbers(float16* to, const float* from, size_t count);

}  // namespace paddle
