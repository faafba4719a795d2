// Sums of a few products, which neither cancellation nor the range of double can spoil.
#pragma once

#include <cmath>

#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// fraction x 2^exponent, where the fraction is 0 or has a size in [0.5, 1).
struct Unbounded {
  double fraction;
  int exponent;

  /// Zero gets an exponent below that of any product, so that it never sets a sum's scale.
  static PADDLE_HOST_DEVICE Unbounded of(double value, int exponent = 0) {
    int own = 0;
    const double fraction = frexp(value, &own);
    return {fraction, value == 0 ? -100000 : exponent + own};
  }

  PADDLE_HOST_DEVICE Unbounded operator-() const { return {-fraction, exponent}; }
};

/// The exact sum of the numbers, to an ulp or so. A pass moves their sum into the last one, and
/// leaves each addition's error in place of a term, so that the total never changes.
template <int kCount>
PADDLE_HOST_DEVICE double exactSum(double (&terms)[kCount]) {
  while (true) {
    double errors = 0;
    double size = 0;
    for (int i = 1; i < kCount; ++i) {
      const double sum = terms[i - 1] + terms[i];
      const double taken = sum - terms[i - 1];
      terms[i - 1] = (terms[i - 1] - (sum - taken)) + (terms[i] - taken);
      terms[i] = sum;
      errors += terms[i - 1];
      size += fabs(terms[i - 1]);
    }
    if (size <= 0x1p-10 * fabs(terms[kCount - 1])) return terms[kCount - 1] + errors;
  }
}

/// The sum of each row's product, for finite factors. A product is split into doubles that add up
/// to it exactly, on a scale where the largest is near 2^900 and so leaves the most room below.
template <int kTerms, int kFactors>
PADDLE_HOST_DEVICE Unbounded sumOfProducts(const Unbounded (&factors)[kTerms][kFactors]) {
  constexpr int kPieces = 1 << (kFactors - 1);
  int exponents[kTerms] = {};
  int top = 0;
  for (int term = 0; term < kTerms; ++term) {
    for (const Unbounded& factor : factors[term]) exponents[term] += factor.exponent;
    if (term == 0 || exponents[term] > top) top = exponents[term];
  }
  const int scale = top - 900;
  double pieces[kTerms * kPieces];
  for (int term = 0; term < kTerms; ++term) {
    double* own = pieces + term * kPieces;
    own[0] = ldexp(factors[term][0].fraction, exponents[term] - scale);
    for (int i = 1; i < kPieces; ++i) {
      // Piece i is the error of multiplying piece i - count by the next factor.
      const int count = i < 2 ? 1 : 2;
      const double by = factors[term][count].fraction;
      // A plain product could be fused into a later addition.
      const double product = fma(own[i - count], by, 0.0);
      own[i] = fma(own[i - count], by, -product);
      own[i - count] = product;
    }
  }
  static_assert(kFactors <= 3);
  return Unbounded::of(exactSum(pieces), scale);
}

}  // namespace paddle
