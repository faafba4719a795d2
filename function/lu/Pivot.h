// Arithmetic on pivots that holds over a type's whole range, for both devices. A real number is
// one whose part `im` is ignored.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "paddle/math/base/Bits.h"

namespace paddle {

/// The power of two, 2^-exponent, that brings a number's larger part near to 1.
template <class R>
struct Normalizer {
  int exponent;
  R scale;

  PADDLE_HOST_DEVICE Normalizer(R re, R im) {
    using Bits = std::conditional_t<sizeof(R) == 4, uint32_t, uint64_t>;
    constexpr int kShift = std::numeric_limits<R>::digits - 1;
    constexpr int kBias = std::numeric_limits<R>::max_exponent - 1;
    const int first = static_cast<int>(sameBits<Bits>(re) >> kShift) & (2 * kBias + 1);
    const int second = static_cast<int>(sameBits<Bits>(im) >> kShift) & (2 * kBias + 1);
    const int larger = first > second ? first : second;
    exponent = (larger < 2 * kBias ? larger : 2 * kBias - 1) - kBias;
    scale = sameBits<R>(static_cast<Bits>(kBias - exponent) << kShift);
  }
};

/// x / pivot is (x * scale) * (re + i im). The plain reciprocal of a tiny pivot would overflow.
template <class R>
struct Divisor {
  R re, im, scale;
};

template <bool kComplex, class R>
PADDLE_HOST_DEVICE Divisor<R> divisorOf(R re, R im) {
  const R scale = Normalizer<R>(re, kComplex ? im : 0).scale;
  re *= scale;
  im *= scale;
  if constexpr (kComplex) {
    const R factor = 1 / (re * re + im * im);
    return {re * factor, -im * factor, scale};
  } else {
    return {1 / re, 0, scale};
  }
}

/// A product of pivots, as (re + i im) 2^exponent, which neither overflows nor underflows.
template <bool kComplex>
struct Determinant {
  double re = 1;
  double im = 0;
  int exponent = 0;

  PADDLE_HOST_DEVICE static Determinant of(double re, double im, int exponent = 0) {
    const Normalizer<double> by(re, kComplex ? im : 0);
    return {re * by.scale, kComplex ? im * by.scale : 0, exponent + by.exponent};
  }

  PADDLE_HOST_DEVICE Determinant operator*(const Determinant& other) const {
    return of(kComplex ? re * other.re - im * other.im : re * other.re,
              re * other.im + im * other.re, exponent + other.exponent);
  }

  /// Leaves the sign in `re` and `im`, and returns the logarithm of the absolute value.
  PADDLE_HOST_DEVICE double takeLogarithm() {
    const double size = kComplex ? sqrt(re * re + im * im) : fabs(re);
    if constexpr (kComplex) {
      re = size == 0 ? 0 : re / size;
      im = size == 0 ? 0 : im / size;
    } else {
      re = re > 0 ? 1 : re < 0 ? -1 : size;
    }
    return log(size) + exponent * 0.6931471805599453;
  }
};

}  // namespace paddle
